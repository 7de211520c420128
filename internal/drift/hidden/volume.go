package hidden

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// Storage is what one link of a chain says of a volume. Each field is zero where it says nothing.
type Storage struct {
	Size  resource.Quantity
	Class string
}

// Volume is one claim template, from Git down to the disks.
type Volume struct {
	// Set is the StatefulSet, and "" where there is none. Template is then the name of the claim, or of its like.
	Set, Template string
	// Several says that the StatefulSet has other templates.
	Several                bool
	Git, Resource, Applied Storage
	Claims                 []Claim
	// Refused says that Git differs from the template itself, which cannot be changed.
	Refused bool
	// Expands says whether the claims' classes allow them to grow. It is nil if one was not read.
	Expands *bool
	// SwitchedOff says that the operator would resize, but for its ResizeSwitch.
	SwitchedOff bool
}

// Claim is the end of a chain.
type Claim struct {
	Name      string
	Requested Storage
	// Capacity is zero until it is bound.
	Capacity resource.Quantity
	// Condition tells of a resize that is under way, or is "".
	Condition corev1.PersistentVolumeClaimConditionType
}

// Real is the size of the disk, as far as it is known.
func (c *Claim) Real() resource.Quantity {
	if c.Capacity.IsZero() {
		return c.Requested.Size
	}
	return c.Capacity
}

// Stalled reports whether it asks for more than it has.
func (c *Claim) Stalled() bool { return !c.Capacity.IsZero() && c.Capacity.Cmp(c.Requested.Size) < 0 }

// Declared returns the first word on each of size and class.
func (v *Volume) Declared() (declared Storage) {
	for _, link := range []Storage{v.Applied, v.Resource, v.Git} {
		if declared.Class = cmp.Or(link.Class, declared.Class); !link.Size.IsZero() {
			declared.Size = link.Size
		}
	}
	return declared
}

// Short returns the claims whose disks are smaller than is declared.
func (v *Volume) Short() []Claim {
	size := v.Declared().Size
	return v.where(func(c *Claim) bool { return size.Cmp(c.Real()) > 0 })
}

// Grown returns the claims that ask for more than is declared.
func (v *Volume) Grown() []Claim {
	size := v.Declared().Size
	return v.where(func(c *Claim) bool { return !size.IsZero() && size.Cmp(c.Requested.Size) < 0 })
}

// Stalled returns the claims that ask for more than they have.
func (v *Volume) Stalled() []Claim { return v.where((*Claim).Stalled) }

// Misclassed returns the claims of another class than is declared.
func (v *Volume) Misclassed() []Claim {
	class := v.Declared().Class
	return v.where(func(c *Claim) bool { return class != "" && c.Requested.Class != "" && c.Requested.Class != class })
}

func (v *Volume) where(holds func(*Claim) bool) []Claim {
	return slices.DeleteFunc(slices.Clone(v.Claims), func(c Claim) bool { return !holds(&c) })
}

// Contradicts reports whether a link above gives a size or a class that s does not have.
func (s Storage) Contradicts(above Storage) bool {
	return !above.Size.IsZero() && !s.Size.IsZero() && !above.Size.Equal(s.Size) || above.Class != "" && s != (Storage{}) && above.Class != s.Class
}

// differs leaves out Git against an operator's resource, which is no hidden drift: the GitOps tool shows it.
func (v Volume) differs(operator *profile.Operator) bool {
	if !v.Refused {
		v.Git = Storage{}
	}
	keepsTemplate := operator != nil && operator.Resize == profile.ResizesClaims
	return v.Refused || !keepsTemplate && v.Applied.Contradicts(v.Resource) || len(v.Short())+len(v.Grown())+len(v.Stalled())+len(v.Misclassed()) > 0
}

func storageOf(claim *corev1.PersistentVolumeClaim) Storage {
	class := cmp.Or(claim.Annotations[corev1.BetaStorageClassAnnotation], ptr.Deref(claim.Spec.StorageClassName, ""))
	return Storage{claim.Spec.Resources.Requests[corev1.ResourceStorage], class}
}

func (s *search) addClaim(v *Volume, claim *corev1.PersistentVolumeClaim) {
	c := Claim{Name: claim.Name, Requested: storageOf(claim), Capacity: claim.Status.Capacity[corev1.ResourceStorage]}
	for _, condition := range claim.Status.Conditions {
		if condition.Status == corev1.ConditionTrue && strings.Contains(string(condition.Type), "Resiz") {
			c.Condition = max(c.Condition, condition.Type)
		}
	}
	if c.Requested.Size.IsZero() {
		return
	}
	var expands *bool
	if class := object.Get[*storagev1.StorageClass](s.Objects, object.StorageClasses, "", c.Requested.Class); class != nil {
		expands = new(ptr.Deref(class.AllowVolumeExpansion, false))
	} else if c.Requested.Class == "" || s.whole(object.StorageClasses, "") {
		expands = new(false)
	}
	// One that cannot grow outranks one that is unknown, and that one that can.
	if len(v.Claims) == 0 || ptr.Deref(v.Expands, true) && !ptr.Deref(expands, false) {
		v.Expands = expands
	}
	v.Claims = append(v.Claims, c)
}

type numberedClaim struct {
	*corev1.PersistentVolumeClaim
	ordinal int32
}

func numberedClaims(objects *object.Set) map[object.Key][]numberedClaim {
	claims := map[object.Key][]numberedClaim{}
	for _, claim := range object.All[*corev1.PersistentVolumeClaim](objects, object.Claims) {
		dash := strings.LastIndexByte(claim.Name, '-')
		if ordinal, err := strconv.ParseInt(claim.Name[dash+1:], 10, 32); dash > 0 && err == nil && strconv.Itoa(int(ordinal)) == claim.Name[dash+1:] {
			key := object.Key{Namespace: claim.Namespace, Name: claim.Name[:dash]}
			claims[key] = append(claims[key], numberedClaim{claim, int32(ordinal)})
		}
	}
	for _, list := range claims {
		slices.SortFunc(list, func(a, b numberedClaim) int { return cmp.Compare(a.ordinal, b.ordinal) })
	}
	return claims
}

// claimsOf includes those of ordinals that the StatefulSet no longer has.
func (s *search) claimsOf(set *object.Controller, template string) []numberedClaim {
	return s.claims[object.Key{Namespace: set.Namespace, Name: template + "-" + set.Name}]
}

func hasOrdinal(set *object.Controller, ordinal, replicas int32) bool {
	return ordinal >= set.StatefulSet.FirstOrdinal && ordinal-set.StatefulSet.FirstOrdinal < replicas
}
