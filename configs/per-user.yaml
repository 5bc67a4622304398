# One coupon each, with users who click ten times.
scenario: per-user
strategy: all
clicks: 10
