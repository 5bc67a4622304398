// @ts-check
// A shop to kill. It has no race, and keeps a line for each order in the file LEDGER. WAY says when it writes one:
// before it replies, half a second after, or never. With forgets-winners it writes first, and reads back only the count.
const fs = require('node:fs')
const http = require('node:http')

const { WAY = 'before', LEDGER = '', PORT = '', STOCK = 'Infinity' } = process.env
const stored = fs.readFileSync(LEDGER, 'utf8').split('\n').filter(Boolean)
/** @type {Set<string>} */
const winners = new Set(WAY === 'forgets-winners' ? [] : stored)
let sold = stored.length

/** @param {string} user @returns {number} the reply's status */
function claim(user) {
  if (winners.has(user)) return 409
  if (sold >= Number(STOCK)) return 410
  sold++
  winners.add(user)
  const write = () => fs.appendFileSync(LEDGER, user + '\n')
  if (WAY === 'after') setTimeout(write, 500)
  else if (WAY !== 'never') write()
  return 201
}

http.createServer((request, response) => {
  response.statusCode = claim(String(request.url).slice(1))
  setTimeout(() => response.end(), 2 * Math.random())
}).listen(Number(PORT), '127.0.0.1')
