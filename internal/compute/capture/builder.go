package capture

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/support/suggest"
)

// builder turns records into what they describe. It trusts none of them.
type builder struct {
	name     string
	line     int
	budget   budget
	unpacker unpacker

	header    *Header
	modules   []*spirv.Module
	owners    []memory.Owner
	origins   []*memory.Origin
	restorer  memory.Restorer
	blocks    []*memory.Block
	noAtomics map[*memory.Block]string
	inHost    []uint64
	images    map[uint64]*launch.BindlessImage
	// contents stay packed until the whole file is known to be within the limits, and the host
	// blocks that overlap have been found.
	contents     []content
	dispatch     *dispatch
	dispatchLine int
	result       *Result
}

type content struct {
	*pages
	line    int
	block   *memory.Block
	origins []*memory.Origin
}

func (b *builder) take(r *Record) error {
	switch {
	case b.result != nil:
		return errors.New("want the end of the file after the result")
	case r.Capture != nil, r.Launch != nil && b.dispatch != nil:
		return errors.New("a file holds only one launch")
	case r.Module != nil:
		return b.addModule(r.Module)
	case r.Owner != nil && r.Owner.Cause != "":
		b.owners = append(b.owners, &check.UndefinedResult{Cause: r.Owner.Cause, Stack: r.Owner.Stack})
	case r.Owner != nil:
		b.owners = append(b.owners, r.Owner)
	case r.Origin != nil:
		o, err := numbered(b.owners, r.Origin.Owner, "owner")
		b.origins = append(b.origins, &memory.Origin{Owner: o, Global: r.Origin.Global, Computed: r.Origin.Computed})
		return err
	case r.Block != nil:
		return b.addBlock(r.Block)
	case r.Part != nil:
		return b.addPart(r.Part)
	case r.Mapping != nil:
		return b.addMapping(r.Mapping)
	case r.Pages != nil:
		return b.addPages(r.Pages)
	case r.Image != nil:
		return b.addImage(r.Image)
	case r.InHost != 0:
		b.inHost = append(b.inHost, uint64(r.InHost))
	case r.Launch != nil:
		b.dispatch, b.dispatchLine = r.Launch, b.line
	default:
		b.result = r.Result
		for _, e := range r.Result.Effects {
			if _, err := numbered(b.blocks, e.Block, "block"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) addModule(m *module) error {
	binary, err := b.unpacker.unpack(m.Binary, spirv.MaxModuleSize)
	if err := cmp.Or(err, b.budget.chargeCode(binary)); err != nil {
		return err
	}
	source := spirv.Input{Binary: binary, Constants: map[uint32][]byte{}, FlushesDenormals: m.FlushesDenormals}
	for id, value := range m.Constants {
		source.Constants[id] = value
	}
	loaded, err := source.Load()
	b.modules = append(b.modules, loaded)
	return err
}

// indexOf returns the place of a word among the names of an enumeration's values.
func indexOf(names []string, word, what string) (int, error) {
	if i := slices.Index(names, strings.ToLower(word)); i >= 0 {
		return i, nil
	}
	return 0, suggest.Unknown(what, word, names)
}

func (b *builder) addBlock(d *block) error {
	kind, kindErr := indexOf(blockKinds, d.Kind, "kind of block")
	o, ownerErr := numbered(b.owners, d.Owner, "owner")
	if err := cmp.Or(kindErr, ownerErr); err != nil {
		return err
	}
	made, err := b.restorer.Add(memory.Layout{
		Kind: memory.Kind(kind), Address: uint64(d.Address), Size: d.Size, Freed: d.Freed,
		Wrapped: d.Wrapped, Near: memory.Range{Start: uint64(d.Near[0]), End: uint64(d.Near[1])}, Written: d.Written,
	}, o)
	b.blocks = append(b.blocks, made)
	if d.NoAtomics != "" {
		b.noAtomics[made] = d.NoAtomics
	}
	return err
}

func (b *builder) view(v view) (memory.View, error) {
	whole, err := numbered(b.blocks, v.Block, "block")
	if err != nil {
		return memory.View{}, err
	}
	inside, fits := whole.View().Sub(v.Offset, v.Size)
	if !fits {
		return inside, fmt.Errorf("%d bytes at offset %d do not fit in block %d, which has %d", v.Size, v.Offset, v.Block, whole.Size())
	}
	return inside, nil
}

func (b *builder) addPart(p *part) error {
	inside, viewErr := b.view(p.view)
	o, ownerErr := numbered(b.owners, p.Owner, "owner")
	if err := cmp.Or(viewErr, ownerErr); err != nil {
		return err
	}
	if inside.Size == 0 {
		return errors.New("a part cannot be empty")
	}
	memory.PutPart(memory.Part{View: inside, Owner: o, Freed: p.Freed})
	return nil
}

func (b *builder) addMapping(m *mapping) error {
	at, atErr := b.view(view{m.Block, m.Offset, m.Target.Size})
	target, targetErr := b.view(m.Target)
	access, accessErr := indexOf(accesses, m.Access, "access")
	if err := cmp.Or(atErr, targetErr, accessErr); err != nil {
		return err
	}
	if at.Block.Kind() != memory.Reserved || target.Block.Kind() == memory.Reserved || target.Size == 0 {
		return errors.New("a mapping must put bytes of a device or host block into a reserved one")
	}
	return at.Block.Map(memory.Mapping{Offset: m.Offset, Target: target, Access: memory.Access(access)})
}

func (b *builder) addPages(p *pages) (err error) {
	c := content{pages: p, line: b.line, origins: make([]*memory.Origin, len(p.Origins))}
	c.block, err = numbered(b.blocks, p.Block, "block")
	for i := 0; i < len(p.Origins) && err == nil; i++ {
		c.origins[i], err = numbered(b.origins, p.Origins[i], "origin")
	}
	b.contents = append(b.contents, c)
	return err
}

func (b *builder) fill(c content) error {
	data, err := b.unpacker.unpack(c.Data, memory.PageSize)
	if err != nil {
		return err
	}
	marks, err := b.unpacker.unpack(c.Marks, memory.PageSize)
	if err != nil {
		return err
	}
	return c.block.Put(memory.Pages{Offset: c.Offset, Count: c.Count, Data: data, Marks: marks, Origins: c.origins})
}

func (b *builder) finish() (*Replay, error) {
	space, err := b.restorer.Finish(uint64(b.dispatch.DeviceLimit), b.inHost)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.name, err)
	}
	r, err := b.newReplay(space)
	if err != nil {
		return nil, b.errorAt(b.dispatchLine, err)
	}
	const maxDropped = 128 << 20
	dropped := 0
	for i, c := range b.contents {
		if err := b.fill(c); err != nil {
			return nil, b.errorAt(c.line, err)
		}
		b.contents[i], dropped = content{}, dropped+len(c.Data)
		// Left to itself, the collector would not run before all the data was there in both forms.
		if dropped > maxDropped {
			dropped = 0
			runtime.GC()
		}
	}
	return r, nil
}
