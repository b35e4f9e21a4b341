package setup

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

// MergeFiles reads saved JSON reports and gives them to [drift.Merge]. A folder
// stands for the .json files in it. A file that cannot be read, such as the empty
// one of a shard that was killed, fails the report and hides nothing in the others.
// The report is never nil, and the error is its Error.
func MergeFiles(names []string, rules drift.Rules) (*drift.Report, error) {
	var reports []*drift.Report
	var problems []string
	for _, name := range expanded(names) {
		if saved, err := readReport(name); err != nil {
			problems = append(problems, name+": "+err.Error())
		} else {
			reports = append(reports, saved)
		}
	}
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

func readReport(name string) (*drift.Report, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err) // without the name, which the caller adds
	}
	defer file.Close()
	return report.ReadJSON(file)
}
