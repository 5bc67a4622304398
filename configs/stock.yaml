# A fixed total: every strategy competes for 50 coupons.
scenario: stock
strategy: all
stock: 50
claims: 1000
