// Package plan says which user makes each claim, in which wave and, in an open load, when.
// It is a pure function of the seed and of how the sale stands between the waves, so
// every worker arrives at the same plan, and a plan takes no memory for its claims.
//
// Each item has its own users, and all the items are run down to their last coupons together. With too few claims, the scarce items
// are the ones that sell out. With a range of quantities, one user asks for more than the rest of the limit, and one claim for more
// than the rest of the stock. With cancels, the winner of the last coupon gives it back, and a second crowd is released on it.
package plan
