# A CI gate: the atomic strategies must hold, on real Redis and MongoDB.
strategy: atomic
expect: safe
strict: true
rounds: 2
threshold:
  - p99<5s # wide enough for any runner; tighten it for yours
  - errors<0.1%
