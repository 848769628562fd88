package kernel

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
)

// Channel is what an image's channels read as. Normalized and floating-point
// formats read as float32.
type Channel interface{ float32 | int32 | uint32 }

// Image is a parameter that is an image. A colour is red, green, blue and alpha. The
// layer of an array follows its other coordinates, and those that an image lacks are
// ignored. Using an image whose format does not read as T panics.
type Image[T Channel] struct{ array *array }

// Sampler is a parameter that says how [Image.Sample] treats coordinates.
type Sampler struct{ array *array }

func (Image[T]) describe() (kind launch.Kind, self, element reflect.Type) {
	return launch.Image, reflect.TypeFor[Image[T]](), reflect.TypeFor[T]()
}

func (Sampler) describe() (kind launch.Kind, self, element reflect.Type) {
	return launch.Sampler, reflect.TypeFor[Sampler](), reflect.TypeFor[struct{}]()
}

// Size returns the image's extent along each coordinate.
func (im Image[T]) Size() [3]int { return im.array.arg.Image.Extent() }

// Load returns the colour of a texel.
func (im Image[T]) Load(x, y, z int) [4]T {
	site := im.array.run.step()
	described := im.described()
	offset, inside := im.offset(x, y, z, site)
	if !inside {
		return [4]T{}
	}
	return channels[T](described.Format.Decode(im.fetcher(site)(offset, described.Format.Size())))
}

// Store sets a texel to the nearest colour that it can hold.
func (im Image[T]) Store(x, y, z int, color [4]T) {
	site := im.array.run.step()
	format := im.described().Format
	if offset, inside := im.offset(x, y, z, site); inside {
		data := make([]byte, format.Size())
		format.Encode(data, *(*texel.Color)(unsafe.Pointer(&color)))
		im.array.run.current.group.Write(element[byte](im.array, offset, site), data, nil)
	}
}

// Sample returns the colour at a point, as the sampler filters and addresses it.
func (im Image[T]) Sample(sampler Sampler, x, y, z float32) [4]T {
	site := im.array.run.step()
	coord := [3]float32{x, y, z}
	described, settings := im.described(), sampler.array.arg.Sampler
	if misfit := settings.Misfit(described.Format.Type, false); misfit != "" {
		it, object := im.array.run.current, im.array.object()
		it.group.MisusedImage(object, it.lane, site, func() string { return "sampling " + object.Name() + " is undefined: " + misfit })
	}
	color, inside := settings.Sample(described, coord, im.fetcher(site))
	if !inside {
		reportOutside(im, coord, site)
	}
	return channels[T](color)
}

func channels[T Channel](color texel.Color) [4]T { return *(*[4]T)(unsafe.Pointer(&color)) }

func (im Image[T]) described() *texel.Image {
	described := im.array.arg.Image
	kind, stored := reflect.TypeFor[T]().Kind(), described.Format.Type
	if stored.IsSigned() != (kind == reflect.Int32) || stored.IsUnsigned() != (kind == reflect.Uint32) {
		panic(fmt.Sprintf("the channels of %s do not read as %v", im.array.object().Name(), kind))
	}
	return described
}

func (im Image[T]) offset(x, y, z int, site check.Site) (offset int, inside bool) {
	narrow := func(c int) int32 { return int32(min(max(c, math.MinInt32), math.MaxInt32)) }
	offset, inside = im.array.arg.Image.Offset([3]int32{narrow(x), narrow(y), narrow(z)})
	if !inside {
		reportOutside(im, [3]int{x, y, z}, site)
	}
	return offset, inside
}

func reportOutside[T Channel, C int | float32](im Image[T], coord [3]C, site check.Site) {
	it := im.array.run.current
	it.group.OutsideImage(im.array.object(), it.lane, site, func() string {
		return fmt.Sprintf("%v lies outside %s, whose size is %v", coord, im.array.object().Name(), im.Size())
	})
}

func (im Image[T]) fetcher(site check.Site) texel.Fetch {
	return func(offset, size int) []byte {
		it, data := im.array.run.current, make([]byte, size)
		origins := im.array.run.originsFor(size)
		if it.group.Read(element[byte](im.array, offset, site), data, origins) {
			first := slices.IndexFunc(origins, func(o *memory.Origin) bool { return o != nil })
			it.group.Uninitialized(it.lane, site, "is loaded", origins[first])
		}
		return data
	}
}
