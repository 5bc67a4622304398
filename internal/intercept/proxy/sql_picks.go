package proxy

// picksOf tells which rows a statement is about; see Command.Picks.
func picksOf(statement []token, parameters []string, secret bool) (picks []string) {
	isFilter := false
	for i, t := range statement {
		before, after := tokenAt(statement, i-1), tokenAt(statement, i+1)
		switch {
		case t.is("from") && after.isName(), t.is("update") && !before.is("for"):
			picks, isFilter = append(picks, ""), false
		case picks == nil:
		case t.is("where"), t.is("on"):
			isFilter = true
		case t.is("or"):
			picks = append(picks, "")
		case isFilter && (t.kind == valueToken || t.kind == parameterToken) && isSought(statement, i):
			picks[len(picks)-1] += sqlText(statement[i:i+1], parameters, secret) + " "
		}
	}
	return picks
}

// isSought reports whether the value at that position follows a lone =, or is the first of an IN.
func isSought(statement []token, i int) bool {
	one, two, three := tokenAt(statement, i-1), tokenAt(statement, i-2), tokenAt(statement, i-3)
	return one.is("=") && two.isName() || one.is("(") && two.is("in") && !three.is("not")
}
