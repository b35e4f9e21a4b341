package roots

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/engines/terraform/internal/config"
)

// The files that make a folder Terragrunt's.
const (
	UnitFile  = "terragrunt.hcl"
	StackFile = "terragrunt.stack.hcl"
)

// units gathers what Terragrunt's files say, as far as that needs no evaluation.
type units struct {
	found []unit
	// sources are the folders that units may run.
	sources []string
}

type unit struct {
	dir string
	// mayBeParent is set if the folder has nothing to run but what the file names.
	mayBeParent bool
	// includesParent is set if the file includes a UnitFile from above.
	includesParent bool
}

var (
	includeBlock = regexp.MustCompile(`(?m)^\s*include\s*(?:"?[\w-]+"?\s*)?\{`)
	parentFile   = regexp.MustCompile(`find_in_parent_folders\(\s*\)|["/]terragrunt\.hcl"`)
	localSource  = regexp.MustCompile(`(?m)^[^#\n]*\bsource\s*=\s*"(\$\{.*\})?([./][^"$]*)"`)
	pathFunction = regexp.MustCompile(`repo_root\(|terragrunt_dir\(|find_in_parent_folders\(|path_relative_from_include\(`)
	leadingDots  = regexp.MustCompile(`^(?:/+\.{1,2})*/+`)
)

// inspect reports whether the folder is Terragrunt's.
func (u *units) inspect(dir string, entries []fs.DirEntry, hasCode bool) (claimed bool) {
	for _, entry := range entries {
		name := entry.Name()
		if name == UnitFile+".json" || name == StackFile && !isDir(filepath.Join(dir, ".terragrunt-stack")) {
			u.found, claimed = append(u.found, unit{dir: dir}), true // its scan says what to do
		}
		if filepath.Ext(name) != ".hcl" || name == config.LockFile || strings.HasSuffix(name, ".tftest.hcl") {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(dir, name)) // a unit's scan reports this
		text = bytes.TrimPrefix(text, []byte("\ufeff"))
		u.noteSources(dir, text)
		if name == UnitFile {
			includes := includeBlock.Match(text)
			u.found, claimed = append(u.found, unit{dir, !hasCode && !includes, includes && parentFile.Match(text)}), true
		}
	}
	return claimed
}

func (u *units) noteSources(dir string, text []byte) {
	for _, match := range localSource.FindAllSubmatch(text, -1) {
		if path := string(match[2]); len(match[1]) == 0 {
			u.sources = append(u.sources, realPath(filepath.Join(dir, path)))
		} else if tail := leadingDots.ReplaceAllString(path, ""); tail != "" && pathFunction.Match(match[1]) {
			// Such a function gives some folder above.
			for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
				if source := filepath.Join(above, tail); isDir(source) {
					u.sources = append(u.sources, realPath(source))
					break
				}
			}
		}
	}
}

// haveSource reports whether dir is the code of some unit, and so no root.
func (u *units) haveSource(dir string) bool {
	return len(u.found) > 0 && slices.Contains(u.sources, realPath(dir))
}

// list returns the units, without the files that are only there to be included.
func (u *units) list() []string {
	var dirs []string
	for _, parent := range u.found {
		includesIt := func(child unit) bool { return child.includesParent && Within(parent.dir, child.dir) }
		if !parent.mayBeParent || !slices.ContainsFunc(u.found, includesIt) {
			dirs = append(dirs, parent.dir)
		}
	}
	return dirs
}

// UnitSources returns the local folders that a unit's own file names as its code.
func UnitSources(dir string) []string {
	text, _ := os.ReadFile(filepath.Join(dir, UnitFile)) // no file names none
	var u units
	u.noteSources(dir, text)
	return u.sources
}
