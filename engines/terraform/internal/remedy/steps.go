package remedy

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/explain"
)

// revert puts the calls that remove something first, since an apply may put its successor in place.
func (w *writer) revert() {
	var applied []int
	var afterwards []drift.Step
	for _, d := range w.Differences {
		fate, name := w.fate(d), attribute(d)
		if step, ok := w.awsStep(d); ok && fate != undone {
			w.Revert = append(w.Revert, step)
			continue
		}
		switch fate {
		case undone:
			applied = append(applied, d.Number)
		case unknown:
			applied = append(applied, d.Number)
			afterwards = with(afterwards, d, "If the plan leaves %s as it is, the code leaves it to the cloud: put it back in the resource's own service.", name)
		case kept:
			afterwards = with(afterwards, d, "Put %s back in the resource's own service: an apply leaves it as it is.", name)
		case ignored:
			afterwards = with(afterwards, d, "Put %s back in the resource's own service: an apply undoes nothing under ignore_changes.", name)
		}
	}
	if len(applied) > 0 {
		narrow := *w
		if slices.ContainsFunc(w.Differences, w.lacksOwned) {
			narrow.Target = ""
		}
		w.Revert = append(w.Revert, w.prepared(narrow.apply(applied, w.effect()))...)
	}
	w.Revert = append(w.Revert, afterwards...)
}

func (w *writer) effect() string {
	switch {
	case w.Action == Replace || w.Tainted:
		return "This replaces the resource, and its data is lost."
	case w.Changes == nil:
		return "Some changes can be undone only by replacing the resource."
	}
	return "This updates the resource in place."
}

func (w *writer) accept() {
	var refreshed, imported []int
	for _, d := range w.Differences {
		fate, name := w.fate(d), attribute(d)
		switch {
		case isOfCode(d):
			w.Accept = with(w.Accept, d, "Write the live value of %s into the code.", name)
			continue
		case fate == ignored:
		case w.lacksOwned(d):
			w.Accept = with(w.Accept, d, "Take what is gone from %s out of the resource that asks for it.", name)
		case w.needsOwner(d):
			w.Accept = with(w.Accept, d, "Declare what is new in %s in a resource of its own, such as %s, with an import block. "+
				"In the state alone it is still drift.", name, explain.OwnerOf(w.Type, name))
			imported = append(imported, d.Number)
			continue
		case fate == undone:
			w.Accept = with(w.Accept, d, "Write the live value of %s into the code, or the next apply undoes it.", name)
		case fate == unknown:
			w.Accept = with(w.Accept, d, "If a plan would undo the change to %s, write the live value into the code.", name)
		}
		refreshed = append(refreshed, d.Number)
	}
	var commands []drift.Step
	if len(refreshed) > 0 {
		commands = append(commands, w.refresh(refreshed))
	}
	if len(imported) > 0 {
		commands = append(commands, drift.Step{Text: "Apply the whole root, to import it. Read the plan first.", Command: w.operation("", "apply"), For: imported})
	}
	w.Accept = append(w.Accept, w.prepared(commands...)...)
}

// with adds a difference to the step with a text, which it adds if there is none.
func with(steps []drift.Step, d drift.Difference, format string, arguments ...any) []drift.Step {
	text := fmt.Sprintf(format, arguments...)
	i := slices.IndexFunc(steps, func(s drift.Step) bool { return s.Text == text })
	if i < 0 {
		return append(steps, drift.Step{Text: text, For: []int{d.Number}})
	}
	steps[i].For = append(steps[i].For, d.Number)
	return steps
}

func (w *writer) apply(numbers []int, effect string) drift.Step {
	text := "Apply the code, and read the plan first. "
	if w.Target == "" {
		text = "Apply the whole root, and read the plan first. "
	}
	return drift.Step{Text: text + effect, Command: w.operation(w.Target, "apply"), For: numbers}
}

func (w *writer) refresh(numbers []int) drift.Step {
	text := "Record the change in the state."
	if w.Target == "" {
		text = "Record the change in the state, with every other change to the root."
	}
	return drift.Step{Text: text, Command: w.operation(w.Target, "apply", "-refresh-only"), For: numbers}
}

// prepared puts the preparation before Terraform commands, for as long as one of them is needed.
func (w *writer) prepared(commands ...drift.Step) []drift.Step {
	if len(commands) == 0 {
		return nil
	}
	steps := w.preparation()
	for i := range steps {
		for _, command := range commands {
			steps[i].For = append(steps[i].For, command.For...)
		}
	}
	return append(steps, commands...)
}
