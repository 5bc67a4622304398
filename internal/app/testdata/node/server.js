// A coupon shop for the tests. It shares no driver with seckill.
//
//   PORT    where it listens, on 127.0.0.1; with 0 it prints the port that it got
//   DB      a postgres://, mysql://, redis:// or mongodb:// URL
//   WAY     how it claims: see `ways` in sql.js, redis.js, mongo.js and checkout.js
//   POOL    how many connections it uses; 4 by default
//   POLLER  1 to send a query in the background, every 20 ms
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');

const stores = {
  'postgres:': './sql',
  'postgresql:': './sql',
  'mysql:': './sql',
  'redis:': './redis',
  'mongodb:': './mongo',
};
const statuses = { granted: 200, already_claimed: 409, sold_out: 410 };

const { PORT = '8080', DB, WAY = 'naive', POOL = '4', POLLER } = process.env;
const open = require(WAY.startsWith('checkout') ? './checkout' : stores[new URL(DB).protocol]);
const store = open(DB, Number(POOL), WAY);
const claim = store.ways[WAY];
if (!claim) {
  throw new Error(`WAY must be one of ${Object.keys(store.ways).join(', ')}`);
}

async function route(method, { pathname, searchParams }) {
  switch (`${method} ${pathname}`) {
    case 'POST /claim': {
      const result = await claim(searchParams.get('user'), searchParams.get('cart'));
      return [statuses[result], { result }];
    }
    case 'POST /cart':
      return [200, await store.cart(searchParams.get('user'))];
    case 'POST /reset': {
      const stock = Number(searchParams.get('stock'));
      await store.reset(stock);
      return [200, { stock }];
    }
    case 'GET /audit': {
      const holders = await store.holders();
      return [200, { issued: holders.length, holders }];
    }
    default:
      return [404, { error: 'no such route' }];
  }
}

const server = http.createServer(async (request, response) => {
  const [status, body] = await route(request.method, new URL(request.url, 'http://shop'))
    .catch((error) => [500, { error: error.message }]);
  response.writeHead(status, { 'Content-Type': 'application/json' });
  response.end(JSON.stringify(body));
});
server.listen(Number(PORT), '127.0.0.1', () => {
  console.log(`listening on http://127.0.0.1:${server.address().port}`);
});

async function poll() {
  for (;;) {
    await store.poll().catch(() => {}); // its table is missing until the first reset
    await sleep(20);
  }
}
if (POLLER === '1') {
  poll();
}
