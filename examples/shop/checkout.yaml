scenario: combined
stock: 20
setup: curl -fsS -d "stock=$SECKILL_STOCK" http://127.0.0.1:8080/reset
audit: curl -fsS http://127.0.0.1:8080/audit
login:
  - url: 'http://127.0.0.1:8080/login'
    method: 'POST'
    header:
      - 'Content-Type: application/json'
    data-raw: '{"name":"{{user}}","password":"${SERVICE_PASSWORD}"}'
    capture: {csrf: json.csrf}
before:
  - url: 'http://127.0.0.1:8080/cart'
    method: 'POST'
    header:
      - 'Content-Type: application/json'
      - 'X-CSRF-Token: {{csrf}}'
    data-raw: '{"item":"console"}'
    capture: {cart: json.id}
url: 'http://127.0.0.1:8080/checkout?cart={{cart}}'
method: 'POST'
header:
  - 'X-CSRF-Token: {{csrf}}'
