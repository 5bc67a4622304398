package testenv

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

// devtools speaks the DevTools protocol to one tab, over the pipes of --remote-debugging-pipe.
// Each message is JSON, and ends with a zero byte.
type devtools struct {
	tb       testing.TB
	commands io.Writer
	messages *bufio.Reader
	session  string
	lastID   int
	loaded   bool
}

// devtoolsMessage is the reply to a command, or an event, which has a method and no id.
type devtoolsMessage struct {
	ID            int
	Method        string
	Result, Error json.RawMessage
}

func startDevtools(tb testing.TB) *devtools {
	tb.Helper()
	commands, messages := startChromium(tb)
	d := &devtools{tb: tb, commands: commands, messages: bufio.NewReader(messages)}

	var tab struct{ TargetID, SessionID string }
	d.must(json.Unmarshal(d.call("Target.createTarget", `{"url": "about:blank"}`), &tab))
	attached := d.call("Target.attachToTarget", `{"flatten": true, "targetId": `+quoted(tab.TargetID)+`}`)
	d.must(json.Unmarshal(attached, &tab))
	d.session = tab.SessionID
	d.call("Runtime.evaluate", `{"expression": "0"}`) // so that the blank page's load is not taken for the next one's
	d.call("Page.enable", `{}`)
	return d
}

func startChromium(tb testing.TB) (commands, messages *os.File) {
	tb.Helper()
	// Chromium's helpers may still write to the profile just after it has ended, which would fail a TempDir's removal.
	profile, err := os.MkdirTemp("", "seckill-chromium-")
	must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(profile) })

	chromium := exec.Command("chromium", "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile,
		"--disable-gpu", "--disable-dev-shm-usage", "--no-first-run", "--no-startup-window",
		"--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 { // Chromium does not start as root otherwise
		chromium.Args = append(chromium.Args, "--no-sandbox")
	}
	theirCommands, commands := pipe(tb)
	messages, theirMessages := pipe(tb)
	chromium.ExtraFiles = []*os.File{theirCommands, theirMessages}
	must(tb, chromium.Start())
	_ = theirMessages.Close() // so that a read ends if Chromium dies
	_ = messages.SetReadDeadline(time.Now().Add(5 * time.Minute))

	tb.Cleanup(func() {
		_ = commands.Close() // which tells it to quit
		impatience := time.AfterFunc(10*time.Second, func() { _ = chromium.Process.Kill() })
		defer impatience.Stop()
		_ = chromium.Wait()
	})
	return commands, messages
}

func pipe(tb testing.TB) (reader, writer *os.File) {
	tb.Helper()
	reader, writer, err := os.Pipe()
	must(tb, err)
	tb.Cleanup(func() {
		_ = reader.Close()
		_ = writer.Close()
	})
	return reader, writer
}

// call sends a command with its parameters, which are JSON, and waits for the result.
func (d *devtools) call(method, params string) json.RawMessage {
	d.tb.Helper()
	d.lastID++
	const command = `{"id": %d, "sessionId": %s, "method": %s, "params": %s}` + "\x00"
	_, err := fmt.Fprintf(d.commands, command, d.lastID, quoted(d.session), quoted(method), params)
	d.must(err)

	reply := d.read()
	for reply.ID != d.lastID {
		reply = d.read()
	}
	if reply.Error != nil {
		d.tb.Fatalf("Chromium refused %s: %s", method, reply.Error)
	}
	return reply.Result
}

// load sends a command that loads a page, and waits until it has.
func (d *devtools) load(method, params string) {
	d.tb.Helper()
	d.loaded = false
	d.call(method, params)
	for !d.loaded {
		d.read()
	}
}

func (d *devtools) read() (message devtoolsMessage) {
	d.tb.Helper()
	text, err := d.messages.ReadBytes(0)
	d.must(err)
	d.must(json.Unmarshal(bytes.TrimSuffix(text, []byte{0}), &message))
	if message.Method == "Page.loadEventFired" {
		d.loaded = true
	}
	return message
}

func (d *devtools) must(err error) {
	d.tb.Helper()
	if err != nil {
		d.tb.Fatalf("talking to Chromium: %v", err)
	}
}
