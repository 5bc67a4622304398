# A reservation is paid, cancelled or expired. docs/race.md goes through this.
stock: 5
setup: curl -fsS -d "stock=$SECKILL_STOCK" http://127.0.0.1:8080/reset
before:
  - url: http://127.0.0.1:8080/reservations
    capture: {order: json.id}
race:
  pay: {url: "http://127.0.0.1:8080/reservations/{{order}}/pay"}
  cancel: {url: "http://127.0.0.1:8080/reservations/{{order}}/cancel"}
  expiry: {wait: 400ms}
observe:
  - url: http://127.0.0.1:8080/reservations/{{order}}
