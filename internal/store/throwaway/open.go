package throwaway

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"seckill/internal/store"
)

// Opener is how one kind of store comes by its server. Address is a URL that has been checked.
type Opener[Address any] struct {
	Start func(context.Context, store.Load) (*Server, error) // nil if seckill starts no real one
	Embed func() (*Server, error)                            // nil if there is no imitation
	Parse func(url string) (Address, error)
	// Connect completes the Info. Even with an error it returns a store, whose Close stops the server.
	Connect func(context.Context, Address, *Chosen) (store.Store, error)
}

// Chosen is the server that a store uses. One that the user gave has only a URL, and a Stop that does nothing.
type Chosen struct {
	Server
	Info store.Info
	Load store.Load
}

// Complete gives a driver its Check and its Open.
func (o Opener[Address]) Complete(d store.Driver) store.Driver {
	d.Check = func(url string) (err error) {
		if o.Embed == nil || !store.IsEmbedded(url) {
			_, err = o.Parse(url)
		}
		return err
	}
	d.Open = func(ctx context.Context, url string, load store.Load) (store.Store, store.Info, error) {
		chosen, err := o.choose(ctx, d, url, load)
		if err != nil {
			return nil, store.Info{}, err
		}
		address, err := o.Parse(chosen.URL)
		if err != nil {
			chosen.Stop()
			return nil, store.Info{}, err
		}
		opened, err := o.Connect(ctx, address, chosen)
		if err != nil {
			opened.Close()
			return nil, store.Info{}, err
		}
		return opened, chosen.Info, nil
	}
	return d
}

// choose takes the user's server, or else a real throwaway one, or else the imitation.
func (o Opener[Address]) choose(ctx context.Context, d store.Driver, url string, load store.Load) (*Chosen, error) {
	if url != "" && (o.Embed == nil || !store.IsEmbedded(url)) {
		return &Chosen{Server: Server{URL: url, Stop: func() {}}, Load: load}, nil
	}
	var server *Server
	info, err := store.Info{Throwaway: true}, exec.ErrNotFound
	if url == "" && o.Start != nil {
		server, err = o.Start(ctx, load)
	}
	if errors.Is(err, exec.ErrNotFound) {
		if o.Embed == nil {
			return nil, fmt.Errorf("%s %w; install %s or give --%s=URL", d.Program, store.ErrNotInstalled, d.Title, d.Name)
		}
		info.Server, info.Embedded = d.Imitation, true
		server, err = o.Embed()
	}
	if err != nil {
		return nil, err
	}
	info.Address = server.URL
	return &Chosen{Server: *server, Info: info, Load: load}, nil
}
