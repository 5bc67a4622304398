package scenarios

// Fault names something that goes wrong around a strategy, through no flaw of its own.
type Fault string

// The faults.
const (
	LostReply Fault = "lost-reply" // the server applies a command, and its reply never arrives
	Crash     Fault = "crash"      // a claim stops after a command
	Pause     Fault = "pause"      // a claim is held up between commands
	Restart   Fault = "restart"    // the server is killed, and started again on what it had saved

	// Retries is not injected: it is the application's answer to a claim that
	// another fault left unknown.
	Retries Fault = "retries"
)

// Faults returns the faults in the order that reports show them.
func Faults() []Fault { return []Fault{LostReply, Crash, Pause, Restart, Retries} }
