package proxy

import "seckill/internal/intercept"

// The functions here follow a connection's writes by the server's replies, until they are final or undone.
// Only the goroutine that reads replies calls them.

// ran takes the result of the request's next statement. Changed is how many rows the server says that it wrote.
func (r *sqlReply) ran(changed uint64) {
	if len(r.statements) == 0 {
		return
	}
	st := r.statements[0]
	if len(r.statements) > 1 { // the last one keeps any further results, as a procedure has
		r.statements = r.statements[1:]
	}

	pending := &r.session.uncommitted
	switch {
	case st.commits:
		r.commit()
	case st.kind == End:
		r.rollBack()
	case st.undoes:
		pending.Certain = false
	case st.storage == countedRows && changed > 0:
		*pending = pending.Plus(intercept.Commit{Shape: st.shape, Certain: true})
	case st.storage == uncounted:
		*pending = pending.Plus(intercept.Commit{Shape: st.shape})
	}
}

func (r *sqlReply) awaitsCommit() bool { return len(r.statements) > 0 && r.statements[0].commits }

func (r *sqlReply) commit() {
	r.committed = r.committed.Plus(r.session.uncommitted)
	r.session.uncommitted = intercept.Commit{}
}

func (r *sqlReply) rollBack() { r.session.uncommitted = intercept.Commit{} }
