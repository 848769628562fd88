// Each work-item that is switched on makes one access to an image, at coordinates from a buffer.
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define KERNEL(name, image, body)                                                                          \
  kernel void name(image im, sampler_t sampler, global int4 *coords, global uint4 *colors, global char *on) { \
    size_t i = get_global_id(0);                                                                           \
    if (on[i]) body;                                                                                       \
  }

#define SHAPE(shape, image, axes)                                                                            \
  KERNEL(read_f_##shape, read_only image, colors[i] = as_uint4(read_imagef(im, coords[i].axes)))               \
  KERNEL(read_ui_##shape, read_only image, colors[i] = read_imageui(im, coords[i].axes))                       \
  KERNEL(index_f_##shape, read_only image, colors[i] = as_uint4(read_imagef(im, sampler, coords[i].axes)))     \
  KERNEL(index_ui_##shape, read_only image, colors[i] = read_imageui(im, sampler, coords[i].axes))             \
  KERNEL(point_f_##shape, read_only image,                                                                   \
         colors[i] = as_uint4(read_imagef(im, sampler, as_float4(coords[i]).axes)))                           \
  KERNEL(point_ui_##shape, read_only image, colors[i] = read_imageui(im, sampler, as_float4(coords[i]).axes))  \
  KERNEL(write_f_##shape, write_only image, write_imagef(im, coords[i].axes, as_float4(colors[i])))            \
  KERNEL(write_ui_##shape, write_only image, write_imageui(im, coords[i].axes, colors[i]))

// The shapes are numbered as in package texel.
SHAPE(0, image1d_t, x)
SHAPE(2, image2d_t, xy)
SHAPE(3, image2d_array_t, xyzw)

KERNEL(update_f_2, read_write image2d_t, write_imagef(im, coords[i].xy, read_imagef(im, coords[i ^ coords[i].w].xy).yxwz))
KERNEL(update_ui_2, read_write image2d_t, write_imageui(im, coords[i].xy, read_imageui(im, coords[i ^ coords[i].w].xy) + 1))
KERNEL(uniform_f_2, read_only image2d_t, colors[i].y = as_uint(read_imagef(im, sampler, coords[0].xy).w))
KERNEL(uniform_ui_2, read_only image2d_t, colors[i].xy = read_imageui(im, sampler, coords[0].xy).xz + get_image_height(im))
