// A checkout on Sequelize that is as talkative as a shop platform: a purchase is over 60 statements,
// many of them empty reads of tables that it writes. POST /cart comes before POST /claim.
const { Sequelize, DataTypes } = require('sequelize');

/**
 * @param {string} url of the database
 * @param {number} size of the pool
 * @param {string} way one of `ways`
 */
module.exports = function open(url, size, way) {
  const sequelize = new Sequelize(url, { logging: false, pool: { max: size }, define: { underscored: true } });
  const { INTEGER, STRING } = DataTypes;
  const attributes = Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`attribute${i}`, STRING]));
  const StockLevel = sequelize.define('stock_level', { ...attributes, onHand: INTEGER, allocated: INTEGER });
  const Cart = sequelize.define('cart', { ...attributes, userId: STRING, state: STRING, total: INTEGER });
  const [Line, Payment, Surcharge, Note] = ['line', 'payment', 'surcharge', 'note'].map((name) =>
    sequelize.define(name, { cartId: INTEGER, state: STRING }));
  const [Tax, Promotion] = ['tax', 'promotion'].map((name) => sequelize.define(name, { name: STRING }));

  /** Reads all that belongs to a cart, as each step of a checkout does, and moves it on. */
  async function advance(cart, state, transaction) {
    await cart.reload({ transaction });
    for (const model of [Line, Payment, Surcharge]) await model.findAll({ where: { cartId: cart.id }, transaction });
    for (const model of [Tax, Promotion]) await model.findAll({ transaction });
    await cart.update({ state, total: cart.total + 1 }, { transaction });
    await Note.create({ cartId: cart.id, state }, { transaction });
  }

  async function isInStock(transaction, lock) {
    const stock = await StockLevel.findByPk(1, { transaction, lock });
    // Every customer asks this, and gets the same empty answer.
    await Payment.findAll({ where: { state: 'disputed' }, transaction });
    return stock.allocated < stock.onHand;
  }

  async function fill(userId, transaction) {
    const cart = await Cart.create({ userId, state: 'new', total: 0 }, { transaction });
    await advance(cart, 'opened', transaction);
    if (way === 'checkout-early' && !(await isInStock(transaction))) return { result: 'sold_out' };
    await Line.create({ cartId: cart.id }, { transaction });
    await advance(cart, 'filled', transaction);
    return { result: 'filled', cart: cart.id };
  }

  async function pay(cartId, mayHaveIt, transaction) {
    const cart = await Cart.findByPk(cartId, { transaction });
    for (const state of ['named', 'addressed', 'shipped', 'priced']) await advance(cart, state, transaction);
    if (!(await mayHaveIt(transaction))) return 'sold_out';
    await Surcharge.create({ cartId }, { transaction });
    await Payment.create({ cartId, state: 'settled' }, { transaction });
    await advance(cart, 'paying', transaction);
    await StockLevel.increment('allocated', { where: { id: 1 }, transaction });
    for (const state of ['allocated', 'paid']) await advance(cart, state, transaction);
    return 'granted';
  }

  const payIf = (mayHaveIt) => (_user, cartId) => sequelize.transaction((transaction) => pay(cartId, mayHaveIt, transaction));
  let tables;

  return {
    ways: {
      // Racy. The second has made its only check in POST /cart.
      checkout: payIf((transaction) => isInStock(transaction)),
      'checkout-early': payIf(async () => true),
      // Safe.
      'checkout-locked': payIf((transaction) => isInStock(transaction, true)),
    },

    cart: (userId) => sequelize.transaction((transaction) => fill(userId, transaction)),

    async reset(stock) {
      await (tables ??= sequelize.sync());
      for (const model of [Cart, Line, Payment, Surcharge, Note]) await model.destroy({ where: {} });
      await StockLevel.upsert({ id: 1, onHand: stock, allocated: 0 });
    },

    holders: async () => (await Cart.findAll({ where: { state: 'paid' } })).map((cart) => cart.userId),
  };
};
