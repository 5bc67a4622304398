# One each and a fixed total: every strategy competes for 50 coupons.
scenario: combined
strategy: all
stock: 50
claims: 1000
