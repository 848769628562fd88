package exec

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
)

// imageAccess is one lane's use of an image.
type imageAccess struct {
	imageOperation
	check.Access // an access to the image's first byte
	coord        [3]int32
	// A sample at floating-point coordinates has a level, or else gradients.
	level        float32
	gradients    [2][3]float32
	hasGradients bool
}

// boundImage is an image that a launch has looked up.
type boundImage struct {
	// value is what stands for the image in a register.
	value  uint64
	layout *texel.Image
	// object holds the texels. It is nil if the image cannot be used.
	object *check.Object
	// bindless is nil unless the value is that of a handle.
	bindless *bindlessImage
}

// imageOf returns the image that a value of the kernel stands for.
func (r *run) imageOf(value uint64) *boundImage {
	if r.lastImage != nil && r.lastImage.value == value {
		return r.lastImage
	}
	im := r.boundImages[value]
	if im == nil {
		im = &boundImage{value: value}
		if args, index := r.launch.Args, value-1; index < uint64(len(args)) && args[index].Kind == launch.Image {
			im.layout, im.object = args[index].Image, r.checker.Bind(args[index].View, args[index].Owner)
		} else {
			r.bindHandle(im)
		}
		if r.boundImages == nil {
			r.boundImages = map[uint64]*boundImage{}
		}
		r.boundImages[value] = im
	}
	r.lastImage = im
	return im
}

// usableImage returns the image of an instruction. If there is none, it reports why and returns nil.
func (m *machine) usableImage(in *instruction, lane int) *boundImage {
	if !m.defined(in.x, lane, in.site, "is used as an image") {
		return nil
	}
	switch bound := m.r.imageOf(m.get(in.x, lane)); {
	case bound.object != nil:
		return bound
	case bound.bindless != nil:
		m.group.UnusableImage(bound.bindless.BindlessImage, lane, in.site)
	default:
		m.group.Fault(finding.WrongHandle, lane, in.site, func() string { return "what is used as an image is not one" })
	}
	return nil
}

func (m *machine) image(in *instruction, call ir.Image, lane int) {
	bound := m.usableImage(in, lane)
	if bound == nil {
		m.setResults(in, lane, make([]uint64, call.Op.Results()), shadow{})
		return
	}
	o := bound.object
	im := imageAccess{imageOperation: m.r.operation(bound, call, m.get(in.y, lane)), Access: check.Access{Lane: lane, Site: in.site, Object: o, Address: o.Base}}
	op, image := im.op, im.Image
	for i, arg := range in.args[2:5] {
		m.defined(arg, lane, in.site, "is used as a coordinate")
		im.coord[i] = int32(m.get(arg, lane))
	}
	if op == ir.ImageSampleFloat {
		m.readLevelOfDetail(in, call, &im)
	}
	if im.problem != "" {
		m.reportImageMisuse(&im, im.problem)
	}
	inside := true
	switch op {
	case ir.ImageQuery:
		answers := queryImage(image)
		m.setResults(in, lane, answers[:], shadow{})
	case ir.ImageReadWord, ir.ImageWriteWord:
		m.moveWord(in, op, &im)
	case ir.ImageWrite:
		inside = m.writeImage(in, &im)
	default:
		inside = m.readImage(in, op, &im)
	}
	if !inside {
		m.group.OutsideImage(o, lane, in.site, func() string {
			var coord any = im.coord
			if op == ir.ImageSampleFloat {
				coord = im.floats()
			}
			return fmt.Sprintf("the coordinates %v are outside image %s, whose extent is %v", coord, o.Name(), im.Extent())
		})
	}
}

// readLevelOfDetail fills in the level or the gradients of a sample. A level of 0 is how a kernel
// samples any image, but all else needs a mipmap.
func (m *machine) readLevelOfDetail(in *instruction, call ir.Image, im *imageAccess) {
	im.hasGradients = call.HasGradients
	for i, arg := range in.args[5:] {
		m.defined(arg, im.Lane, in.site, "is used to choose a level")
		if x := math.Float32frombits(uint32(m.get(arg, im.Lane))); im.hasGradients {
			im.gradients[i/3][i%3] = x
		} else {
			im.level = x
		}
	}
	if im.problem == "" && !im.IsMipmap() && (im.hasGradients || im.level != 0) {
		im.problem = "it is no mipmap, and the kernel gives it a level or gradients"
	}
}

// queryImage returns the results of an [ir.ImageQuery].
func queryImage(im *texel.Image) [5]uint64 {
	extent := im.Extent()
	return [...]uint64{uint64(extent[0]), uint64(extent[1]), uint64(extent[2]), uint64(im.Format.Order), uint64(im.Format.Type)}
}

func (im *imageAccess) floats() (coord [3]float32) {
	for i, bits := range im.coord {
		coord[i] = math.Float32frombits(uint32(bits))
	}
	return coord
}

func (im *imageAccess) sample(fetch texel.Fetch) (color texel.Color, inside bool) {
	switch {
	case !im.IsMipmap():
		return im.sampler.Sample(im.Image, im.floats(), fetch)
	case im.hasGradients:
		return im.sampler.SampleGradients(im.Image, im.floats(), im.gradients[0], im.gradients[1], fetch)
	}
	return im.sampler.SampleLevel(im.Image, im.floats(), im.level, fetch)
}

func (im *imageAccess) at(offset int) check.Access {
	a := im.Access
	a.Address += uint64(offset)
	return a
}

func (m *machine) readImage(in *instruction, op ir.ImageOp, im *imageAccess) (inside bool) {
	var s shadow
	fetch := func(offset, size int) []byte {
		if im.written.has(uint64(offset)) {
			m.reportImageMisuse(im, readAfterWrite)
		}
		if size <= 8 {
			if word, ok := m.group.Load(&check.Word{Size: uint64(size), Site: im.Site}, im.Lane, im.Object, im.Address+uint64(offset)); ok {
				return binary.LittleEndian.AppendUint64(m.word[:0], word)[:size]
			}
		}
		data, origins := m.scratch(uint64(size))
		if m.group.Read(im.at(offset), data, origins) && origins[0] != nil {
			s = shadow{1, m.variant(origins[0], false)}
		}
		return data
	}
	var color texel.Color
	switch op {
	case ir.ImageSampleFloat:
		color, inside = im.sample(fetch)
	case ir.ImageSampleInt:
		color, inside = im.sampler.SampleInt(im.Image, im.coord, fetch)
	default:
		var offset int
		offset, inside = im.Offset(im.coord)
		if inside {
			color = im.Format.Decode(fetch(offset, im.Format.Size()))
		}
	}
	m.setResults(in, im.Lane, []uint64{uint64(color[0]), uint64(color[1]), uint64(color[2]), uint64(color[3])}, s)
	return inside
}

func (m *machine) writeImage(in *instruction, im *imageAccess) (inside bool) {
	offset, inside := im.Offset(im.coord)
	if !inside {
		return false
	}
	im.written.add(uint64(offset))
	var color texel.Color
	channels := in.args[5:]
	for i, channel := range channels {
		color[i] = uint32(m.get(channel, im.Lane))
	}
	data, origins := m.scratch(uint64(im.Format.Size()))
	im.Format.Encode(data, color)
	m.writeTexel(in, im.at(offset), channels, data, origins)
	return true
}

// writeTexel stores data, the encoding of some channels. If the channels are undefined, it
// either reports that or marks the bytes as uninitialised.
func (m *machine) writeTexel(in *instruction, a check.Access, channels []register, data []byte, origins []*memory.Origin) {
	if s := m.shadow(channels[0], a.Lane); s.bits != 0 && !m.reportUndefinedStore(channels, 32, a.Lane, in.site) && s.origin.Global {
		for i := range origins {
			origins[i] = s.origin
		}
	} else {
		origins = nil
	}
	m.group.Write(a, data, origins)
}
