package load

import "fmt"

// Diagnosis is a claim's error in seckill's own words, which say what to change.
type Diagnosis string

func (d Diagnosis) Error() string { return string(d) }

// CancelStep is the name of the step that gives a grant back.
const CancelStep = "cancel"

// StepError is the failure of a journey's step.
type StepError struct {
	Step string
	Err  error
}

func (e StepError) Error() string { return fmt.Sprintf("step %s: %v", e.Step, e.Err) }

func (e StepError) Unwrap() error { return e.Err }

// UnwantedReply is the error of a step whose reply was not the one that it needs.
type UnwantedReply struct {
	Problem string // leads up to the reply, as in "the reply is"
	Status  int
	Text    string
}

func (e UnwantedReply) Error() string {
	return fmt.Sprintf("%s '%d %.200s'", e.Problem, e.Status, e.Text)
}
