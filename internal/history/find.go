package history

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Find puts each folder's histories in its place.
func Find(paths []string) (files []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		names, _ := fs.Glob(os.DirFS(path), "*.jsonl") // the pattern is valid
		if len(names) == 0 {
			return nil, fmt.Errorf("%s has no .jsonl files", path)
		}
		for _, name := range names {
			files = append(files, filepath.Join(path, name))
		}
	}
	return files, nil
}
