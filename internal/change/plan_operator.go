package change

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/profile"
)

// declared returns the size in the operator's resource. Where its field runs through lists, that is every distinct size.
func (op *operator) declared() string {
	if op.object == nil || op.part == nil || op.part.StorageField == "" {
		return ""
	}
	objects, keys := []map[string]any{op.object.Object}, strings.Split(op.part.StorageField, ".")
	for _, key := range keys[:len(keys)-1] {
		var next []map[string]any
		for _, object := range objects {
			if list, isList := strings.CutSuffix(key, "[]"); isList {
				next = append(next, objectsAt(object, list)...)
			} else if child, ok := object[key].(map[string]any); ok {
				next = append(next, child)
			}
		}
		objects = next
	}
	var sizes []string
	for _, object := range objects {
		if size := plainValue(object[keys[len(keys)-1]]); size != "" && !slices.Contains(sizes, size) {
			sizes = append(sizes, size)
		}
	}
	return strings.Join(sizes, ", ")
}

// pause returns the operator's own way to be paused, if it has one and its resource was read.
func (op *operator) pause() (pause Pause, ok bool) {
	how := op.profile.Pause
	switch {
	case op.object == nil:
		return pause, false
	case how.Label != "":
		return pauseOf(op.Ref, op.object, how.Value, "metadata", "labels", how.Label), true
	case how.Annotation != "":
		return pauseOf(op.Ref, op.object, how.Value, "metadata", "annotations", how.Annotation), true
	case how.Field != "" && (how.Value == "true" || how.Value == "false"):
		return pauseOf(op.Ref, op.object, how.Value == "true", strings.Split(how.Field, ".")...), true
	}
	return pauseOf(op.Ref, op.object, how.Value, strings.Split(how.Field, ".")...), how.Field != ""
}

// planOperator acts where the operator will not, and otherwise says what to tell the operator.
func (p *Plan) planOperator(o *observed) {
	op := o.owners.operator
	if op == nil {
		return
	}
	if op.profile == nil {
		p.note(Reason{Cause: UnknownOperator, Owner: op.Ref})
		return
	}
	reason := Reason{Owner: op.Ref, Subject: op.part.StorageField, Have: op.declared()}
	agrees := true
	for _, template := range p.Templates {
		reason.Want = template.Want.String()
		agrees = agrees && slices.ContainsFunc(strings.Split(reason.Have, ", "), func(size string) bool { return sameSize(size, reason.Want) })
	}
	pause, pausable := op.pause()
	resize, recreates := op.profile.Resize, ptr.Deref(op.profile.Recreates, false)
	others := pathsOf(p.Changes, func(d Difference) bool { return d.Immutable() && !d.IsSize() })
	switch {
	case len(others) > 0 && recreates:
		reason.Cause, reason.Names = OperatorReverts, others
	case len(p.Templates) > 0 && (resize == profile.ResizesAll || resize == profile.ResizesClaims && !agrees):
		reason.Cause = OperatorResizes
		if field := op.profile.ResizeSwitch; field != "" && (op.object == nil || valueAt(op.object.Object, strings.Split(field, ".")...) != true) {
			reason.Names = []string{field}
		}
	case len(p.Changes) == 0:
	case resize == profile.ResizesByRestart && !agrees:
		// Once it runs again it would find the template at odds with its resource, and delete the pods.
		reason.Cause = OperatorRestarts
		if pausable {
			reason.Names = []string{strings.Join(pause.Path, "."), op.profile.Pause.Value}
		}
	case resize == "" && op.profile.Recreates == nil:
		p.note(Reason{Cause: UnknownOperator, Owner: op.Ref})
	case pausable:
		pause.Guards = resize == profile.ResizesByRestart
		p.planPauses(op.Ref, pause)
	case recreates:
		p.note(Reason{Cause: OwnerRunning, Owner: op.Ref})
	}
	if reason.Cause != "" {
		p.refuse(reason)
	}
}

// planPauses leaves alone what is paused already, so that it stays paused afterwards.
func (p *Plan) planPauses(owner Ref, pauses ...Pause) {
	pauses = slices.DeleteFunc(pauses, func(pause Pause) bool { return reflect.DeepEqual(pause.Before, pause.Value) })
	switch {
	case len(pauses) == 0:
		p.note(Reason{Cause: AlreadyPaused, Owner: owner})
	case p.Request.NoPause:
		p.note(Reason{Cause: OwnerRunning, Owner: owner})
	default:
		p.Pauses = append(p.Pauses, pauses...)
	}
}
