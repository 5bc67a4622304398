// Command shop is a small shop to try seckill on. It has a log-in, a CSRF token, carts
// and a checkout, which docs/checkout.md walks through. For docs/rules.md it has items,
// limits, seats, cancels and a wallet, and for docs/race.md reservations that are paid,
// cancelled or expired. It has a race unless it is started with -fixed,
// or with -flaw, which gives it one other flaw instead. With -db it keeps the sale in
// PostgreSQL, for docs/queries.md.
//
// It is no model for a real shop: any name logs in with one password, and anyone may
// reset it or cancel an order. So it listens only on loopback.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
)

func main() {
	port := flag.Int("port", 8080, "the port on 127.0.0.1; 0 picks a free one")
	stock := flag.Int("stock", 100, "how many units are on sale until the first reset")
	fixed := flag.Bool("fixed", false, "have no flaw")
	db := flag.String("db", "", "the URL of a PostgreSQL database, in which it makes two shop_ tables")
	chosen := race
	flag.Var(&chosen, "flaw", fmt.Sprint("the shop's one flaw, of ", flaws))
	flag.Parse()
	if *fixed {
		chosen = noFlaw
	}
	if *db != "" && chosen != race && chosen != noFlaw {
		log.Fatal("with -db, the race is the only flaw")
	}
	s, err := newShop(context.Background(), *stock, chosen, *db)
	if err != nil {
		log.Fatal(err)
	}

	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("The shop is open at http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, s.routes()))
}
