package main

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"
)

const password = "open-sesame"

type session struct {
	user, csrf string
	carts      sync.Map // from an id to the item in it
}

func (s *shop) login(w http.ResponseWriter, r *http.Request) {
	var form struct{ Name, Password string }
	err := json.NewDecoder(r.Body).Decode(&form)
	if err != nil || form.Name == "" || form.Password != password {
		refuse(w, http.StatusUnauthorized, "wrong name or password")
		return
	}
	id := rand.Text()
	current := &session{user: form.Name, csrf: rand.Text()}
	s.sessions.Store(id, current)
	http.SetCookie(w, &http.Cookie{Name: "session", Value: id, Path: "/", HttpOnly: true})
	reply(w, http.StatusOK, map[string]string{"csrf": current.csrf})
}

// loggedIn lets through a request that has a session's cookie and its CSRF token.
func (s *shop) loggedIn(next func(http.ResponseWriter, *http.Request, *session)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		current := s.sessionOf(r)
		switch {
		case current == nil:
			refuse(w, http.StatusUnauthorized, "log in first")
		case r.Header.Get("X-CSRF-Token") != current.csrf:
			refuse(w, http.StatusForbidden, "wrong CSRF token")
		default:
			next(w, r, current)
		}
	}
}

func (s *shop) sessionOf(r *http.Request) *session {
	cookie, err := r.Cookie("session")
	if err != nil {
		return nil
	}
	stored, _ := s.sessions.Load(cookie.Value)
	current, _ := stored.(*session)
	return current
}

func (s *shop) fillCart(w http.ResponseWriter, r *http.Request, current *session) {
	var form struct{ Item string }
	err := json.NewDecoder(r.Body).Decode(&form)
	if err != nil || form.Item == "" {
		refuse(w, http.StatusBadRequest, "name an item")
		return
	}
	id := rand.Text()
	current.carts.Store(id, form.Item)
	reply(w, http.StatusCreated, map[string]string{"id": id})
}

func (s *shop) checkOut(w http.ResponseWriter, r *http.Request, current *session) {
	item, found := current.carts.LoadAndDelete(r.URL.Query().Get("cart"))
	if !found {
		refuse(w, http.StatusNotFound, "no such cart")
		return
	}
	s.sell(w, r, order{User: current.user, Item: item.(string), Quantity: 1})
}
