package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"seckill/report"
)

// seckillWithClockOff returns a seckill whose every time.Now is a minute ahead. Linux has no wall clock for one process alone.
// A time.Time counts seconds from 1885, so time.Now adds a constant to the Unix time. In this copy of the binary it is 60 more.
func seckillWithClockOff(t *testing.T) string {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("only on amd64 does the machine code hold the constant in one piece")
	}
	program, err := os.ReadFile(made(t))
	must(t, err)
	now := machineCode(t, program, "time.Now")
	since1885 := uint32(-time.Date(1885, 1, 1, 0, 0, 0, 0, time.UTC).Unix())
	at := bytes.Index(now, binary.LittleEndian.AppendUint32(nil, since1885))
	if at < 0 {
		t.Fatal("time.Now has changed")
	}
	binary.LittleEndian.PutUint32(now[at:], since1885+60)

	path := filepath.Join(t.TempDir(), "seckill")
	must(t, os.WriteFile(path+".draft", program, 0o700))
	// A file that this process wrote may still be open in a child that another test is starting, and then cannot be run.
	must(t, exec.Command("cp", path+".draft", path).Run())
	requireClockAhead(t, path, time.Minute)
	return path
}

// machineCode returns the part of a program that is one function.
func machineCode(t *testing.T, program []byte, function string) []byte {
	t.Helper()
	file, err := elf.NewFile(bytes.NewReader(program))
	must(t, err)
	symbols, err := file.Symbols()
	must(t, err)
	i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == function })
	if i < 0 {
		t.Fatalf("the program has no %s", function)
	}
	section := file.Sections[symbols[i].Section]
	start := section.Offset + symbols[i].Value - section.Addr
	return program[start : start+symbols[i].Size]
}

func requireClockAhead(t *testing.T, program string, by time.Duration) {
	t.Helper()
	before := time.Now()
	printed, _ := exec.Command(program, "run", "--scenario=stock", "--strategy=atomic", "--redis=embedded", "--n=200", "--format=json").Output()
	after := time.Now()
	var r report.Report
	must(t, json.Unmarshal(printed, &r))
	started := r.Results[0].Rounds[0].Started
	if corrected := started.Add(-by); corrected.Before(before) || corrected.After(after) {
		t.Fatalf("a sale between %v and %v says that it started at %v", before, after, started)
	}
}
