package setup

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

// Saved holds the reports that [ReadFiles] read.
type Saved struct {
	reports  []*drift.Report
	problems []string // one for each file that could not be read
	finished bool
}

// ReadFiles reads saved JSON reports, each once, so that a pipe serves too. A
// folder stands for the .json files in it. [Saved.Merge] tells of any failure.
func ReadFiles(names []string) *Saved {
	s, files := &Saved{}, expanded(names)
	for _, name := range files {
		if rep, err := readReport(name); err != nil {
			s.problems = append(s.problems, name+": "+err.Error())
			s.finished = len(files) == 1 && name == names[0] // in a folder, it is all that is left of the shards
		} else {
			s.reports = append(s.reports, rep)
			s.finished = len(files) == 1 && !rep.IsShard()
		}
	}
	return s
}

// IsFinished reports whether the files are one report of a whole scan. That scan
// has had its follow-up; a merge has not.
func (s *Saved) IsFinished() bool { return s.finished }

// Merge gives the reports to [drift.Merge]. A file that could not be read, such as
// the empty one of a shard that was killed, fails the report and hides nothing in
// the others. The report is never nil, and the error is its Error.
func (s *Saved) Merge(rules drift.Rules) (*drift.Report, error) {
	reports, problems := s.reports, slices.Clip(s.problems)
	merged, err := drift.Merge(reports, rules)
	if len(problems) == 0 {
		return merged, err
	}
	failure := &drift.Error{Kind: drift.ErrConfiguration}
	if err != nil && len(reports) > 0 {
		problems, failure.Hint = append(problems, merged.Error.Message), merged.Error.Hint
	}
	failure.Message = strings.Join(problems, "; ")
	merged.Error = failure
	return merged, failure
}

func expanded(names []string) (files []string) {
	for _, name := range names {
		entries, err := os.ReadDir(name)
		if err != nil {
			files = append(files, name)
		}
		for _, entry := range entries {
			if strings.EqualFold(filepath.Ext(entry.Name()), ".json") && !strings.HasPrefix(entry.Name(), ".") {
				files = append(files, filepath.Join(name, entry.Name()))
			}
		}
	}
	return files
}

// maxReportSize is that of a few million records. A report is read into memory whole.
const maxReportSize = 1 << 30

func readReport(name string) (*drift.Report, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err) // without the name, which the caller adds
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxReportSize {
		return nil, errors.New("the file is larger than 1 GiB")
	}
	return report.ReadJSON(file)
}
