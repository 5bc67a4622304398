// A coupon shop on Express and express-session, with its orders in a file. PORT is where it listens.
const { randomBytes } = require('node:crypto');
const fs = require('node:fs/promises');
const express = require('express');
const session = require('express-session');

const ordersFile = 'orders.txt';
let stock = 0;
/** @type {Promise<unknown>} */
let lastInLine = Promise.resolve();

/** @returns {Promise<string[]>} */
async function holders() {
  return (await fs.readFile(ordersFile, 'utf8')).split('\n').slice(0, -1);
}

/** @type {Record<string, (user: string) => Promise<number>>} Each gives the reply's status. */
const ways = {
  async racy(user) {
    const sold = await holders();
    if (sold.includes(user)) return 409;
    if (sold.length >= stock) return 410;
    await fs.appendFile(ordersFile, `${user}\n`);
    return 201;
  },
  correct(user) {
    const status = lastInLine.then(() => ways.racy(user));
    lastInLine = status;
    return status;
  },
};

const app = express();
app.get('/reset', async (req, res) => {
  stock = Number(req.query.stock);
  await fs.writeFile(ordersFile, '');
  res.end();
});
app.get('/audit', async (req, res) => res.json({ holders: await holders() }));
app.use(express.urlencoded(), session({ secret: 'only for tests', resave: false, saveUninitialized: true }));

// A browser logs in, and repeats the cookie XSRF-TOKEN in a header.
app.post('/login', (req, res) => {
  req.session.regenerate(() => {
    req.session.user = req.body.name;
    req.session.token = randomBytes(16).toString('base64');
    res.cookie('XSRF-TOKEN', req.session.token).json({ code: 0 });
  });
});
app.post('/cart/:way', (req, res) => res.redirect(303, `../checkout/${req.params.way}?from=cart&step=2`));
app.post('/checkout/:way', async (req, res) => {
  const isTheirs = req.session.user && req.get('X-XSRF-TOKEN') === req.session.token && req.query.step === '2';
  res.sendStatus(isTheirs ? await ways[req.params.way](req.session.user) : 403);
});

// An app sends a bearer token, and its one cart is in the session.
app.post('/api/cart', (req, res) => {
  req.session.hasCart = true;
  res.json({});
});
app.post('/api/checkout/:way', async (req, res) => {
  const { hasCart } = req.session;
  req.session.hasCart = false;
  res.sendStatus(hasCart ? await ways[req.params.way](req.get('Authorization').replace('Bearer ', '')) : 400);
});

app.listen(Number(process.env.PORT), '127.0.0.1');
