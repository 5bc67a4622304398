# A demo in three steps: it works alone, it breaks in a crowd, and the fix.
backend: redis
scenario: stock
stock: 10
claims: 400

runs:
  - name: alone
    strategy: naive
    concurrency: 1
  - name: crowd
    strategy: naive
    concurrency: 32
    expect: racy
  - name: fixed
    strategy: atomic
    concurrency: 32
