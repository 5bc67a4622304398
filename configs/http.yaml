# An HTTP service at $SERVICE_URL that answers as `seckill serve` does.
scenario: combined
stock: 100
rounds: 3
url: ${SERVICE_URL}/claim
data: '{"user": "{{user}}", "sale": "{{sale}}"}'
audit: curl -fsS "${SERVICE_URL}/audit?sale=${SECKILL_SALE}"
threshold: errors<0.1%
