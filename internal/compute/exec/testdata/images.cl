// Each kernel reads one texel of an image and writes it to another.
#define KERNEL(name) kernel void name(read_only image2d_t in, sampler_t sampler, write_only image2d_t out)

KERNEL(floats_by_index) { write_imagef(out, 0, read_imagef(in, sampler, (int2)0)); }
KERNEL(floats_by_point) { write_imagef(out, 0, read_imagef(in, sampler, (float2)0.5f)); }
KERNEL(unsigned_by_point) { write_imageui(out, 0, read_imageui(in, sampler, (float2)0.5f)); }
KERNEL(signed_unsampled) { write_imagei(out, 0, read_imagei(in, (int2)0)); }
