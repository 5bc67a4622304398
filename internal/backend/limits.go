package backend

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// spareFiles covers what a process has open besides the claims' connections.
const spareFiles = 64

// CheckFiles says so if this process may not open that many sockets.
func CheckFiles(sockets int) error {
	limit, need := fileLimit(), int64(sockets+spareFiles)
	if need <= limit {
		return nil
	}
	return fmt.Errorf("seckill needs %s file descriptors for this --c, and its own limit is %s; raise it (ulimit -n) or lower --c",
		humanize.Comma(need), humanize.Comma(limit))
}

// checkRoom says so if the server will not take that many more connections.
func checkRoom(need int, free int64, server, setting string) error {
	if int64(need) <= free {
		return nil
	}
	return fmt.Errorf("this --c needs %s connections, and the %s server has room for %s; raise its %s or lower --c",
		humanize.Comma(int64(need)), server, humanize.Comma(free), setting)
}
