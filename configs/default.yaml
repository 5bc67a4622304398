# What `seckill run` does with no flags.
scenario: [per-user, stock, combined]
strategy: [naive, atomic]
concurrency: 128
stock: 100
clicks: 4
rounds: 1
redis-connections: shared
timeout: 60s
format: text
