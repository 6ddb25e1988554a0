// wgslc: a WGSL to SPIR-V compiler. docs/c.md is its manual.
//
// Strings are UTF-8, and NUL-terminated unless they have a length. A pointer must not be null
// unless its comment allows it; an array pointer may be null if its count is 0. Data that an
// accessor returns is valid until its object is freed. Objects are immutable, except that a
// WgslcPackages synchronizes its changes, so threads can share them. No call unwinds.
//
// Zero-initialize each structure. A function whose name ends in `_sized` takes the `sizeof` of a
// structure that may grow. The inline function without that suffix, at the end, supplies it.

#ifndef WGSLC_H
#define WGSLC_H

// Generated from capi/src: `WGSLC_WRITE_HEADER=1 cargo test -p wgslc-capi header`.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The version of this header. `wgslc_get_version` returns that of the library.
#define WGSLC_VERSION_MAJOR 0
#define WGSLC_VERSION_MINOR 1
#define WGSLC_VERSION_PATCH 0
#define WGSLC_VERSION_STRING "0.1.0"
#define WGSLC_MAKE_VERSION(major, minor, patch) ((major) * 1000000u + (minor) * 1000u + (patch))
#define WGSLC_VERSION WGSLC_MAKE_VERSION(WGSLC_VERSION_MAJOR, WGSLC_VERSION_MINOR, WGSLC_VERSION_PATCH)

// Tint's layout of September 2024, which has gamma transfer functions only.
#define WGSLC_EXTERNAL_TEXTURE_LAYOUT_BYTES_272 0

// Tint's current layout, which adds HLG, PQ and an OOTF.
#define WGSLC_EXTERNAL_TEXTURE_LAYOUT_BYTES_288 1

// Two images. The parameter block says whether the frame has one plane or two.
#define WGSLC_EXTERNAL_PLANES_ONE_OR_TWO 0

// Three images. The parameter block says whether the frame has one, two or three planes.
#define WGSLC_EXTERNAL_PLANES_UP_TO_THREE 1

// One RGBA image.
#define WGSLC_EXTERNAL_PLANES_ONE 2

// One image of Y, and one of U and V.
#define WGSLC_EXTERNAL_PLANES_TWO 3

// One image each of Y, U and V.
#define WGSLC_EXTERNAL_PLANES_THREE 4

// One combined image sampler, whose immutable sampler has a `VkSamplerYcbcrConversion`.
#define WGSLC_EXTERNAL_PLANES_YCBCR_SAMPLER 5

// One RGBA image.
#define WGSLC_FRAME_PLANES_RGBA 0

// One image of Y, and one of U and V, as in NV12 and P010.
#define WGSLC_FRAME_PLANES_SEMI_PLANAR 1

// One image each of Y, U and V, as in I420.
#define WGSLC_FRAME_PLANES_PLANAR 2

// One image with a `VkSamplerYcbcrConversion` that converts it to RGB.
#define WGSLC_FRAME_PLANES_YCBCR_SAMPLER 3

// The same with the model `RGB_IDENTITY`. The shader converts from the frame's `encoding`.
#define WGSLC_FRAME_PLANES_YCBCR_SAMPLER_RGB_IDENTITY 4

// High-definition video.
#define WGSLC_YUV_MATRIX_BT709 0

// Standard-definition video, and JPEG.
#define WGSLC_YUV_MATRIX_BT601 1

// BT.2020 and BT.2100, with non-constant luminance.
#define WGSLC_YUV_MATRIX_BT2020 2

// With 8 bits, Y is from 16 to 235, and U and V are from 16 to 240.
#define WGSLC_YUV_RANGE_LIMITED 0

// Every code value.
#define WGSLC_YUV_RANGE_FULL 1

// A sample is in the high bits of a 16-bit texel, as in P010.
#define WGSLC_SAMPLE_ALIGNMENT_HIGH_BITS 0

// A sample is in the low bits of a 16-bit texel, as in FFmpeg's `yuv420p10`.
#define WGSLC_SAMPLE_ALIGNMENT_LOW_BITS 1

// BT.709, and sRGB.
#define WGSLC_PRIMARIES_BT709 0

// BT.601 with 525 lines, which is SMPTE 170M.
#define WGSLC_PRIMARIES_BT601_NTSC 1

// BT.601 with 625 lines.
#define WGSLC_PRIMARIES_BT601_PAL 2

// BT.2020 and BT.2100.
#define WGSLC_PRIMARIES_BT2020 3

// Display P3.
#define WGSLC_PRIMARIES_DISPLAY_P3 4

// The transfer function of sRGB and Display P3.
#define WGSLC_TRANSFER_SRGB 0

// The identity.
#define WGSLC_TRANSFER_LINEAR 1

// The camera curve that BT.601, BT.709 and BT.2020 share.
#define WGSLC_TRANSFER_BT709 2

// A power of 2.4.
#define WGSLC_TRANSFER_BT1886 3

// BT.2100's hybrid log-gamma. Only for a source, with the 288-byte layout.
#define WGSLC_TRANSFER_HLG 4

// BT.2100's perceptual quantizer. Only for a source, with the 288-byte layout.
#define WGSLC_TRANSFER_PQ 5

// No rotation.
#define WGSLC_ROTATION_NONE 0

// The stored top row becomes the right column.
#define WGSLC_ROTATION_CLOCKWISE_90 1

// Upside down.
#define WGSLC_ROTATION_CLOCKWISE_180 2

// The stored top row becomes the left column.
#define WGSLC_ROTATION_CLOCKWISE_270 3

// The size of the largest layout of the parameter block, in bytes.
#define WGSLC_MAX_EXTERNAL_TEXTURE_BLOCK_SIZE 288

// Clamp `frag_depth` from 0 to 1, which is the default viewport's range.
#define WGSLC_DEPTH_RANGE_UNIT 0

// Clamp `frag_depth` between two `float` push constants, which the host sets.
#define WGSLC_DEPTH_RANGE_PUSH_CONSTANTS 1

// Do not clamp `frag_depth`, for hosts that enable Vulkan's depth clamp.
#define WGSLC_DEPTH_RANGE_UNCLAMPED 2

// The resource's own binding. For an external texture, plane 0 or the combined image sampler.
#define WGSLC_BINDING_ROLE_RESOURCE 0

// The second plane of an external texture.
#define WGSLC_BINDING_ROLE_PLANE1 1

// The third plane of an external texture.
#define WGSLC_BINDING_ROLE_PLANE2 2

// The uniform buffer of an external texture's parameters.
#define WGSLC_BINDING_ROLE_PARAMS 3

// `bool`, which a specialization constant stores as a `VkBool32`.
#define WGSLC_SCALAR_KIND_BOOL 0

// A signed integer.
#define WGSLC_SCALAR_KIND_SINT 1

// An unsigned integer.
#define WGSLC_SCALAR_KIND_UINT 2

// A floating-point number.
#define WGSLC_SCALAR_KIND_FLOAT 3

// The `is_set_id` of a specialization constant that has none.
#define WGSLC_NO_CONSTANT_ID 4294967295

// The number in the shared library's SONAME. It changes only if existing binaries would break.
#define WGSLC_ABI_VERSION 1

// The operating system that this library was built for.
#define WGSLC_OPERATING_SYSTEM_CURRENT 0

// Android.
#define WGSLC_OPERATING_SYSTEM_ANDROID 1

// Windows.
#define WGSLC_OPERATING_SYSTEM_WINDOWS 2

// Any other operating system, such as Linux.
#define WGSLC_OPERATING_SYSTEM_OTHER 3

// The result of a call.
typedef enum WgslcStatus {
  // Success. There may be warnings.
  WGSLC_STATUS_OK = 0,
  // A shader-creation or pipeline-creation error, or a WESL package that cannot be loaded.
  WGSLC_STATUS_REFUSED = 1,
  // A pointer is null, a string is not UTF-8, or a value is out of range.
  WGSLC_STATUS_INVALID_ARGUMENT = 2,
  // A bug in the compiler. Every object remains valid.
  WGSLC_STATUS_INTERNAL_ERROR = 3,
} WgslcStatus;

// The severity of a diagnostic.
typedef enum WgslcSeverity {
  // The call failed.
  WGSLC_SEVERITY_ERROR,
  // The shader is valid, but probably has a mistake.
  WGSLC_SEVERITY_WARNING,
  // An informational message.
  WGSLC_SEVERITY_INFO,
} WgslcSeverity;

// The diagnostics of one call. There may be none.
typedef struct WgslcDiagnostics WgslcDiagnostics;

// A shader's structures, constants, bindings and vertex layouts, for generating host code.
typedef struct WgslcHostTypes WgslcHostTypes;

// Receives the result of one `load_module` call, and is valid only during that call.
typedef struct WgslcLoadRequest WgslcLoadRequest;

// A validated shader: the result of WebGPU's `createShaderModule`.
typedef struct WgslcModule WgslcModule;

// A compiled pipeline.
typedef struct WgslcOutput WgslcOutput;

// WESL packages whose modules are each loaded and parsed once. Threads can share it.
typedef struct WgslcPackages WgslcPackages;

// WebGPU's `GPUCompilationMessage`. If there is no source location, its position members are 0.
typedef struct WgslcDiagnostic {
  // The severity.
  enum WgslcSeverity severity;
  // A one-line description.
  const char *message;
  // The zero-based index of the file.
  size_t file;
  // The start offset in that file, in bytes.
  size_t byte_offset;
  // The length in bytes.
  size_t byte_length;
  // The one-based line number.
  uint32_t line;
  // The one-based column, in UTF-16 code units.
  uint32_t column;
  // The start offset in the file, in UTF-16 code units.
  uint32_t offset;
  // The length in UTF-16 code units.
  uint32_t length;
} WgslcDiagnostic;

// An array of diagnostics, in source order.
typedef struct WgslcDiagnosticList {
  // The first element.
  const struct WgslcDiagnostic *items;
  // The length of `items`.
  size_t count;
} WgslcDiagnosticList;

// The encoding of RGB as Y, U and V. All zeros is 8-bit, limited-range BT.709.
typedef struct WgslcYuvEncoding {
  // One of the `WGSLC_YUV_MATRIX_` values.
  uint32_t matrix;
  // One of the `WGSLC_YUV_RANGE_` values.
  uint32_t range;
  // Bits in a sample: 8 for 8-bit textures, or up to 16 for 16-bit ones. 0 selects 8.
  uint32_t bits;
} WgslcYuvEncoding;

// A rectangle in texels of plane 0, whose first row is the top.
typedef struct WgslcCrop {
  // The top left texel.
  uint32_t origin[2];
  // The width and height.
  uint32_t size[2];
} WgslcCrop;

// An RGB color space. All zeros is sRGB.
typedef struct WgslcColorSpace {
  // One of the `WGSLC_PRIMARIES_` values.
  uint32_t primaries;
  // One of the `WGSLC_TRANSFER_` values.
  uint32_t transfer;
  // For HLG, the display's peak luminance in cd/m2. 0 selects 1000.
  uint32_t peak_luminance;
  // For HLG and PQ, the luminance in cd/m2 that becomes 1.0. 0 selects 203.
  uint32_t reference_white;
} WgslcColorSpace;

// A video frame, and its transform: crop, then rotation, then mirroring. If only `size` is not
// zero, it is an RGBA image that is read unchanged.
typedef struct WgslcFrame {
  // One of the `WGSLC_FRAME_PLANES_` values.
  uint32_t planes;
  // The width and height of plane 0.
  uint32_t size[2];
  // The width and height of each further plane. Ignored if there is one image.
  uint32_t chroma_size[2];
  // The encoding of Y, U and V. Ignored if the image is read as RGB.
  struct WgslcYuvEncoding encoding;
  // One of the `WGSLC_SAMPLE_ALIGNMENT_` values. Ignored with 8 bits, or if there is one image.
  uint32_t alignment;
  // The visible rectangle. If null, the whole frame.
  const struct WgslcCrop *crop;
  // One of the `WGSLC_ROTATION_` values.
  uint32_t rotation;
  // Whether the rotated image is mirrored horizontally.
  bool mirrored;
  // The color space of its RGB, after any conversion from YUV.
  struct WgslcColorSpace source;
  // The color space of the values that the shader reads.
  struct WgslcColorSpace destination;
} WgslcFrame;

// A binding point in a pipeline layout.
typedef struct WgslcBinding {
  // The bind group, or descriptor set.
  uint32_t group;
  // The binding number within the group.
  uint32_t binding;
} WgslcBinding;

// The images that the host binds for one external texture.
typedef struct WgslcBindingPlanes {
  // The texture's `@group` and `@binding`.
  struct WgslcBinding declared;
  // One of the `WGSLC_EXTERNAL_PLANES_` values.
  uint32_t planes;
} WgslcBindingPlanes;

// How each `texture_external` is lowered. Zero is the default value of every member.
typedef struct WgslcExternalTextureOptions {
  // The layout of every parameter block: one of the `WGSLC_EXTERNAL_TEXTURE_LAYOUT_` values.
  uint32_t layout;
  // The images that the host binds: one of the `WGSLC_EXTERNAL_PLANES_` values.
  uint32_t planes;
  // The external textures that have another value than `planes`.
  const struct WgslcBindingPlanes *planes_by_binding;
  // The length of `planes_by_binding`.
  size_t planes_by_binding_count;
  // Emit no transfer functions and no gamut matrix.
  bool skip_color_conversion;
  // Must be zero. Later versions take new members from these bytes.
  uint8_t reserved[39];
} WgslcExternalTextureOptions;

// The contents of an external texture's uniform buffer.
typedef struct WgslcExternalTextureBlock {
  // The block, followed by zeros.
  uint8_t bytes[WGSLC_MAX_EXTERNAL_TEXTURE_BLOCK_SIZE];
  // The size of the block in bytes, which depends on its layout.
  size_t size;
  // The result of `textureDimensions`.
  uint32_t dimensions[2];
} WgslcExternalTextureBlock;

// The value of an override.
typedef struct WgslcOverride {
  // The override's name, or its `@id` in decimal.
  const char *key;
  // Converted to the override's type by WebGPU's rules.
  double value;
} WgslcOverride;

// The remapping of one resource.
typedef struct WgslcMovedBinding {
  // The resource's `@group` and `@binding`.
  struct WgslcBinding declared;
  // The descriptor set and binding in the SPIR-V.
  struct WgslcBinding emitted;
} WgslcMovedBinding;

// The additional bindings of an external texture. Plane 0 uses the texture's own binding.
typedef struct WgslcExternalBindings {
  // The texture's `@group` and `@binding`.
  struct WgslcBinding declared;
  // The second plane.
  struct WgslcBinding plane1;
  // The uniform buffer of parameters.
  struct WgslcBinding params;
} WgslcExternalBindings;

// A device's workgroup limits.
typedef struct WgslcWorkgroupLimits {
  // `maxComputeWorkgroupSizeX`, `Y` and `Z`.
  uint32_t size[3];
  // `maxComputeInvocationsPerWorkgroup`.
  uint32_t invocations;
  // `maxComputeWorkgroupStorageSize`.
  uint32_t storage_bytes;
} WgslcWorkgroupLimits;

// Device features that the host has enabled. Most make the code smaller or faster.
typedef struct WgslcDevice {
  // `robustBufferAccess2`: indices into runtime-sized arrays need no clamp.
  bool robust_buffer_access;
  // `robustImageAccess2`: `textureLoad` coordinates need no clamp.
  bool robust_image_access;
  // `shaderDemoteToHelperInvocation`: `discard` is one instruction.
  bool demote_to_helper;
  // `shaderZeroInitializeWorkgroupMemory`: the driver zeroes workgroup variables.
  bool zero_workgroup_memory;
  // `shaderIntegerDotProduct`: `dot4I8Packed` and `dot4U8Packed` are one instruction.
  bool integer_dot_product;
  // `storageInputOutput16`: `f16` inputs and outputs are not widened to `f32`.
  bool f16_io;
  // `uniformBufferStandardLayout`: uniform buffers keep their declared types.
  bool standard_uniform_layout;
  // `vulkanMemoryModel`: the module declares the Vulkan memory model.
  bool vulkan_memory_model;
  // `shaderMaximalReconvergence`: invocations reconverge after each construct.
  bool maximal_reconvergence;
  // `shaderSubgroupUniformControlFlow`: a subgroup reconverges if it diverged as a whole.
  bool subgroup_uniform_control_flow;
  // Must be zero. Later versions take new members from these bytes.
  uint8_t reserved[54];
} WgslcDevice;

// Each member disables one of WebGPU's run-time checks. Set it only for a trusted shader.
typedef struct WgslcUnchecked {
  // Clamping of indices into arrays, matrices and vectors.
  bool index_bounds;
  // Clamping of the coordinates, levels, layers and sample indices of texture reads.
  bool texture_bounds;
  // WGSL's results for integer division by zero and for its overflow.
  bool division;
  // An iteration limit on each loop, since a driver may assume that loops terminate.
  bool loop_bounds;
  // Zero-initialization of workgroup variables.
  bool workgroup_zeroing;
  // Tracking of each ray query's state, and validation of its ray.
  bool ray_queries;
  // Validation of the grid that a task shader dispatches, against `task_limits`.
  bool task_dispatch;
  // Clamping of the vertex indices of a mesh shader's primitives.
  bool mesh_indices;
  // Validation of the rays that a ray tracing pipeline traces.
  bool traced_rays;
  // Must be zero. Later versions take new members from these bytes.
  uint8_t reserved[23];
} WgslcUnchecked;

// The descriptor count of one binding array.
typedef struct WgslcArrayCount {
  // The array's `@group` and `@binding`.
  struct WgslcBinding declared;
  // The descriptor count in the pipeline layout, which is at least 1.
  uint32_t count;
} WgslcArrayCount;

// A device's limits on the grid of mesh workgroups.
typedef struct WgslcTaskLimits {
  // The smallest component of `maxMeshWorkGroupCount`.
  uint32_t workgroups_per_dimension;
  // `maxMeshWorkGroupTotalCount`.
  uint32_t workgroup_count;
} WgslcTaskLimits;

// Rewrites that avoid driver bugs. Each member enables one.
typedef struct WgslcWorkarounds {
  // `min`, `max` and `clamp` of vectors are one instruction for each component.
  bool scalarize_min_max_clamp;
  // A comparison sample of a 2D texture is a gather and a bilinear blend.
  bool gather_compare_2d;
  // A comparison sample of a cube array is the mean of a gather.
  bool gather_compare_cube_array;
  // An argument that contains a matrix is passed by pointer.
  bool pass_matrices_by_pointer;
  // `pack4x8snorm`, `pack4x8unorm` and their inverses are arithmetic.
  bool emulate_4x8_norm_packing;
  // A cooperative matrix's stride counts matrix components.
  bool matrix_stride_in_components;
  // The device feature `zero_workgroup_memory` is not used.
  bool emulate_workgroup_zeroing;
  // A `switch` whose selectors, as `u32`, span 2^31 - 2 or more is a sequence of `if`s.
  bool wide_switch_as_if;
  // Neither reconvergence feature of the device is used.
  bool omit_reconvergence_modes;
  // Negation and `abs` of `f32` and `f16` are operations on the sign bit.
  bool float_sign_as_bits;
  // `length` and `distance` of scalars use `abs`.
  bool scalar_length_as_abs;
  // `subgroupMin` or `subgroupMax` of the result of either is that result.
  bool collapse_subgroup_min_max;
  // `saturate` of an `f16` vector is `max` and `min`.
  bool f16_saturate_as_min_max;
  // An atomic store to workgroup memory is an exchange.
  bool atomic_store_as_exchange;
  // Unsigned `x == 0` is `x < 1`.
  bool zero_test_as_less_than;
  // Must be zero. Later versions take new members from these bytes.
  uint8_t reserved[113];
} WgslcWorkarounds;

// Compilation options. With every member zero, the code is safe and runs on any Vulkan 1.1 device.
typedef struct WgslcOptions {
  // Compile only this entry point. If null, all entry points go into one module.
  const char *entry_point;
  // Override values.
  const struct WgslcOverride *overrides;
  // The length of `overrides`.
  size_t override_count;
  // Resources to remap from their declared bindings.
  const struct WgslcMovedBinding *moved_bindings;
  // The length of `moved_bindings`.
  size_t moved_binding_count;
  // The additional bindings of external textures.
  const struct WgslcExternalBindings *external_bindings;
  // The length of `external_bindings`.
  size_t external_binding_count;
  // Reject compute entry points that exceed these limits. If null, there is no limit.
  const struct WgslcWorkgroupLimits *workgroup_limits;
  // From 3 to 6, for SPIR-V 1.3 to 1.6. 0 selects the lowest that can express the shader.
  uint32_t spirv_minor_version;
  // One of the `WGSLC_DEPTH_RANGE_` values.
  uint32_t depth_range;
  // The byte offset of the depth range push constants: a multiple of 4, after any immediate.
  uint32_t depth_range_offset;
  // Emit overrides that have no value as specialization constants.
  bool specialization_constants;
  // Inline functions, promote variables and remove unused code.
  bool optimize;
  // Describe the source and its variables, for RenderDoc.
  bool debug_info;
  // Omit all names except those of entry points.
  bool strip;
  // Forbid the driver to fuse or reorder float arithmetic.
  bool precise_floats;
  // Negate the Y component of each vertex position.
  bool flip_y;
  // Omit `PointSize`, which only point topologies require.
  bool omit_point_size;
  // Swap red and blue in `bgra8unorm` storage textures.
  bool rgba_view_of_bgra;
  // Embed only the source and its lines, for any device.
  bool debug_lines;
  // Must be zero. Later versions take new members from these bytes.
  uint8_t reserved[27];
  // The enabled device features beyond Vulkan 1.1.
  struct WgslcDevice device;
  // The run-time checks to disable.
  struct WgslcUnchecked unchecked;
  // The descriptor counts of binding arrays, which replace any counts in the source.
  const struct WgslcArrayCount *array_counts;
  // The length of `array_counts`.
  size_t array_count_count;
  // The largest grid that a task shader dispatches. If null, Vulkan's required limits.
  const struct WgslcTaskLimits *task_limits;
  // The parameter layout and the planes of external textures.
  struct WgslcExternalTextureOptions external_textures;
  // Maps the declared bindings of external textures to the emitted bindings of their third planes.
  const struct WgslcMovedBinding *external_plane2;
  // The length of `external_plane2`.
  size_t external_plane2_count;
  // The driver workarounds. If null, those of the profile `default`.
  const struct WgslcWorkarounds *workarounds;
} WgslcOptions;

// One source file of a shader.
typedef struct WgslcFile {
  // The file name in diagnostics and debug information. It is never opened.
  const char *name;
  // The WGSL source.
  const char *text;
  // The length of `text` in bytes, without any NUL.
  size_t length;
} WgslcFile;

// The dialect of a shader, and the optional WGSL features that a device supports.
typedef struct WgslcFeatures {
  // The feature names, as in `enable` and `requires` directives and in reflection's
  // `required_capabilities`. The name "all" stands for every feature.
  const char *const *names;
  // The length of `names`.
  size_t count;
  // "webgpu", "wgpu" or "dawn". If null, "webgpu".
  const char *dialect;
} WgslcFeatures;

// A SPIR-V module.
typedef struct WgslcSpirv {
  // Vulkan's `pCode`.
  const uint32_t *words;
  // The length of `words`. Vulkan's `codeSize` is four times this.
  size_t count;
} WgslcSpirv;

// Maps the module paths of one package to sources.
typedef struct WgslcResolver {
  // Loads the module at `path`, such as "util::noise", or "" for the package root module.
  //
  // It calls `wgslc_load_request_set_source` or `wgslc_load_request_set_error`, or neither if
  // there is no such module. It runs on the threads that call `wgslc_link`, possibly
  // concurrently, and must not use the `WgslcPackages`.
  void (*load_module)(void *user_data, const char *path, struct WgslcLoadRequest *request);
  // Passed to `load_module`. It must remain valid until the packages are freed.
  void *user_data;
} WgslcResolver;

// Another name for a package, in the modules of one package.
typedef struct WgslcPackageAlias {
  // The name in `import` statements.
  const char *alias;
  // The name under which the package is added.
  const char *name;
} WgslcPackageAlias;

// A package whose sources the host supplies.
typedef struct WgslcPackage {
  // If null, the package has only the modules that `wgslc_packages_replace_module` sets.
  const struct WgslcResolver *resolver;
  // Renamed dependencies.
  const struct WgslcPackageAlias *dependencies;
  // The length of `dependencies`.
  size_t dependency_count;
  // Export only the declarations that are marked `public`, as a `wesl.toml` does.
  bool strict_visibility;
} WgslcPackage;

// A module that a link requested.
typedef struct WgslcDependency {
  // The module path, such as "app::util".
  const char *module;
  // The file that it was read from, or null.
  const char *path;
  // False if the resolver has no such module.
  bool exists;
} WgslcDependency;

// An array of dependencies. The root module is the first.
typedef struct WgslcDependencyList {
  // The first element.
  const struct WgslcDependency *items;
  // The length of `items`.
  size_t count;
} WgslcDependencyList;

// The values of one `VkDescriptorSetLayoutBinding`.
typedef struct WgslcDescriptorBinding {
  // The variable's name. If several variables share the binding, that of the first.
  const char *name;
  // The descriptor set in the SPIR-V.
  uint32_t set;
  // The binding number in the SPIR-V.
  uint32_t binding;
  // A `VkDescriptorType`.
  uint32_t descriptor_type;
  // 1, or the length of a binding array. 0 if the array is runtime-sized, or if a module's
  // length depends on overrides: the host then chooses the count.
  uint32_t descriptor_count;
  // The `VkShaderStageFlags` of the entry points that use it.
  uint32_t stage_flags;
  // The variable's `@group` and `@binding`.
  struct WgslcBinding declared;
  // One of the `WGSLC_BINDING_ROLE_` values.
  uint32_t role;
  // The minimum size of a buffer binding in bytes. 0 for other descriptor types.
  uint32_t min_size;
} WgslcDescriptorBinding;

// A `@location` input of a vertex shader.
typedef struct WgslcVertexInput {
  // The name of the parameter or of the structure member.
  const char *name;
  // The location number.
  uint32_t location;
  // The `VkFormat` that has the components of the WGSL type.
  uint32_t format;
  // The size of `format` in bytes.
  uint32_t size;
} WgslcVertexInput;

// The members of `VkPushConstantRange`. All are 0 if there are no push constants.
typedef struct WgslcPushConstantRange {
  // A `VkShaderStageFlags`.
  uint32_t stage_flags;
  // In bytes.
  uint32_t offset;
  // In bytes: a multiple of 4.
  uint32_t size;
} WgslcPushConstantRange;

// An entry point, with the descriptors that it statically uses.
typedef struct WgslcEntryPoint {
  // `VkPipelineShaderStageCreateInfo::pName`.
  const char *name;
  // In order of set and binding.
  const struct WgslcDescriptorBinding *const *bindings;
  // The length of `bindings`.
  size_t binding_count;
  // A vertex shader's attributes, in order of location.
  const struct WgslcVertexInput *const *vertex_inputs;
  // The length of `vertex_inputs`.
  size_t vertex_input_count;
  // A `VkShaderStageFlagBits`.
  uint32_t stage;
  // Zeros if the stage has no workgroups, or if a module's size depends on overrides.
  uint32_t workgroup_size[3];
  // The `requiredSubgroupSize` from `@subgroup_size`. 0 if there is none, or as above.
  uint32_t subgroup_size;
  // The immediates, and the depth range if it is in push constants.
  struct WgslcPushConstantRange push_constant_range;
} WgslcEntryPoint;

// An override that the host sets through `VkSpecializationInfo`.
typedef struct WgslcSpecializationConstant {
  // The override's name.
  const char *name;
  // `VkSpecializationMapEntry::constantID`.
  uint32_t id;
  // `VkSpecializationMapEntry::size`.
  uint32_t size;
  // One of the `WGSLC_SCALAR_KIND_` values.
  uint32_t scalar_kind;
  // The `constantID` of a bool that the host must also set to true, or `WGSLC_NO_CONSTANT_ID`.
  uint32_t is_set_id;
} WgslcSpecializationConstant;

// The interface of a module or of a pipeline, with the values of Vulkan's enums and flags.
typedef struct WgslcReflection {
  // In source order. A pipeline lists only those that it compiled.
  const struct WgslcEntryPoint *const *entry_points;
  // The length of `entry_points`.
  size_t entry_point_count;
  // The union of the entry points' `bindings`, in order of set and binding. A binding occurs
  // more than once only if entry points use it with different descriptor types.
  const struct WgslcDescriptorBinding *const *bindings;
  // The length of `bindings`.
  size_t binding_count;
  // A pipeline's unspecialized overrides, in order of id.
  const struct WgslcSpecializationConstant *const *specialization_constants;
  // The length of `specialization_constants`.
  size_t specialization_constant_count;
  // One range that contains those of all entry points.
  struct WgslcPushConstantRange push_constant_range;
  // One more than the highest set in `bindings`, or 0 if there is none. It saturates.
  uint32_t set_count;
} WgslcReflection;

// The identity of a Vulkan driver.
typedef struct WgslcDriver {
  // `VkPhysicalDeviceProperties::vendorID`.
  uint32_t vendor_id;
  // `VkPhysicalDeviceProperties::deviceID`.
  uint32_t device_id;
  // `VkPhysicalDeviceDriverProperties::driverID`, or 0 if the device does not report it.
  uint32_t driver_id;
  // `VkPhysicalDeviceProperties::driverVersion`.
  uint32_t driver_version;
  // One of the `WGSLC_OPERATING_SYSTEM_` values.
  uint32_t operating_system;
} WgslcDriver;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Returns the diagnostics as an array.
enum WgslcStatus wgslc_diagnostics_list(const struct WgslcDiagnostics *diagnostics,
                                        struct WgslcDiagnosticList *list);

// Returns the diagnostics with their source lines, as the `wgslc` binary prints them.
enum WgslcStatus wgslc_diagnostics_text(const struct WgslcDiagnostics *diagnostics,
                                        const char **text);

// Returns the diagnostics as a JSON array, with their labels, notes and help.
enum WgslcStatus wgslc_diagnostics_json(const struct WgslcDiagnostics *diagnostics,
                                        const char **json);

// Returns the name of the file that a diagnostic's `file` indexes, or null if there is none.
enum WgslcStatus wgslc_diagnostics_file_name(const struct WgslcDiagnostics *diagnostics,
                                             size_t file,
                                             const char **name);

// Frees diagnostics, or does nothing if the pointer is null.
void wgslc_diagnostics_free(struct WgslcDiagnostics *diagnostics);

// Computes the parameter block of `frame`, for a shader that was compiled with `options`.
//
// `options` may be null for the defaults. `declared` is the texture's `@group` and `@binding`, to
// look up in `planes_by_binding`; if it is null, `planes` applies. `diagnostics` may be null.
// A frame that is invalid, or that the options cannot express, is
// `WGSLC_STATUS_INVALID_ARGUMENT`, and leaves `*block` unchanged.
enum WgslcStatus wgslc_compute_external_texture_block_sized(const struct WgslcFrame *frame,
                                                            size_t frame_size,
                                                            const struct WgslcExternalTextureOptions *options,
                                                            const struct WgslcBinding *declared,
                                                            struct WgslcExternalTextureBlock *block,
                                                            struct WgslcDiagnostics **diagnostics);

// Computes the host types of `module` with `options`, and retains no pointer to either.
//
// `*types` becomes null on failure. `diagnostics` is as for `wgslc_parse`.
enum WgslcStatus wgslc_module_host_types_sized(const struct WgslcModule *module,
                                               const struct WgslcOptions *options,
                                               size_t options_size,
                                               struct WgslcHostTypes **types,
                                               struct WgslcDiagnostics **diagnostics);

// Returns the header of `--emit c-types`. `name` becomes the prefix of its identifiers.
enum WgslcStatus wgslc_host_types_to_c(const struct WgslcHostTypes *types,
                                       const char *name,
                                       const char **text);

// Returns the source of `--emit rust-types`.
enum WgslcStatus wgslc_host_types_to_rust(const struct WgslcHostTypes *types, const char **text);

// Frees host types, or does nothing if the pointer is null.
void wgslc_host_types_free(struct WgslcHostTypes *types);

// Parses and validates the concatenation of `files`, and retains no pointer to them.
//
// `features` may be null, to allow every feature of standard WGSL. `*module` becomes null on
// failure. `diagnostics` may be null; otherwise it receives an object to free, whatever the status.
enum WgslcStatus wgslc_parse_sized(const struct WgslcFile *files,
                                   size_t file_count,
                                   const struct WgslcFeatures *features,
                                   size_t features_size,
                                   struct WgslcModule **module,
                                   struct WgslcDiagnostics **diagnostics);

// Returns the module as one WGSL file. `diagnostics` is as for `wgslc_parse`.
enum WgslcStatus wgslc_module_to_wgsl(const struct WgslcModule *module,
                                      const char **text,
                                      struct WgslcDiagnostics **diagnostics);

// Frees a module, or does nothing if it is null. Its outputs remain valid.
void wgslc_module_free(struct WgslcModule *module);

// Compiles a pipeline from `module`, and retains no pointer to it or to `options`.
//
// `*output` becomes null on failure. `diagnostics` may be null; otherwise it receives an object to
// free, whatever the status. The shader's warnings are not repeated.
enum WgslcStatus wgslc_compile_sized(const struct WgslcModule *module,
                                     const struct WgslcOptions *options,
                                     size_t options_size,
                                     struct WgslcOutput **output,
                                     struct WgslcDiagnostics **diagnostics);

// Returns the pipeline's SPIR-V.
enum WgslcStatus wgslc_output_spirv(const struct WgslcOutput *output, struct WgslcSpirv *spirv);

// Frees an output, or does nothing if it is null.
void wgslc_output_free(struct WgslcOutput *output);

// Creates an empty set of packages.
enum WgslcStatus wgslc_packages_new(struct WgslcPackages **packages);

// Adds a package that every module can import from as `name`. It copies `package` and its resolver.
//
// In this call and the following, `diagnostics` is as for `wgslc_parse`.
enum WgslcStatus wgslc_packages_add_package_sized(struct WgslcPackages *packages,
                                                  const char *name,
                                                  const struct WgslcPackage *package,
                                                  size_t package_size,
                                                  struct WgslcDiagnostics **diagnostics);

// Adds the package at `path` on disk, as `--package NAME=PATH` does.
enum WgslcStatus wgslc_packages_add_path(struct WgslcPackages *packages,
                                         const char *name,
                                         const char *path,
                                         struct WgslcDiagnostics **diagnostics);

// Adds the package that contains the file at `path`, unless it is already in the set.
//
// `*module_path` receives the file's module path, which is valid until `packages` is freed. The
// package is that of a `wesl.toml` in a parent directory, or else the file's directory. Only
// `wgslc_link_source` accepts the module path of a file that no import could name.
enum WgslcStatus wgslc_packages_add_file(struct WgslcPackages *packages,
                                         const char *path,
                                         const char **module_path,
                                         struct WgslcDiagnostics **diagnostics);

// Sets the source of the module at `path`, such as "app::util", to a copy of `file`.
enum WgslcStatus wgslc_packages_replace_module(struct WgslcPackages *packages,
                                               const char *path,
                                               const struct WgslcFile *file,
                                               struct WgslcDiagnostics **diagnostics);

// Discards the source of the module at `path`, so that the next link loads it again.
enum WgslcStatus wgslc_packages_invalidate_module(struct WgslcPackages *packages,
                                                  const char *path,
                                                  struct WgslcDiagnostics **diagnostics);

// Validates the permutation of the module at `root` in which exactly `flags` are true.
//
// `features`, `module` and `diagnostics` are as for `wgslc_parse`.
enum WgslcStatus wgslc_link_sized(const struct WgslcPackages *packages,
                                  const char *root,
                                  const char *const *flags,
                                  size_t flag_count,
                                  const struct WgslcFeatures *features,
                                  size_t features_size,
                                  struct WgslcModule **module,
                                  struct WgslcDiagnostics **diagnostics);

// Like `wgslc_link`, with a copy of `source` as the module at `root` for this call only.
enum WgslcStatus wgslc_link_source_sized(const struct WgslcPackages *packages,
                                         const char *root,
                                         const struct WgslcFile *source,
                                         const char *const *flags,
                                         size_t flag_count,
                                         const struct WgslcFeatures *features,
                                         size_t features_size,
                                         struct WgslcModule **module,
                                         struct WgslcDiagnostics **diagnostics);

// Returns the modules that `module` was linked from. The list is empty for WGSL.
enum WgslcStatus wgslc_module_dependencies(const struct WgslcModule *module,
                                           struct WgslcDependencyList *list);

// Returns the modules that `wgslc_link` requested, whether or not it succeeded.
enum WgslcStatus wgslc_diagnostics_dependencies(const struct WgslcDiagnostics *diagnostics,
                                                struct WgslcDependencyList *list);

// Frees packages, or does nothing if the pointer is null. Modules linked from them remain valid.
void wgslc_packages_free(struct WgslcPackages *packages);

// Returns the module's reflection, with the default bindings and no values that depend on options.
enum WgslcStatus wgslc_reflect_module(const struct WgslcModule *module,
                                      const struct WgslcReflection **reflection);

// Returns the pipeline's reflection.
enum WgslcStatus wgslc_reflect_output(const struct WgslcOutput *output,
                                      const struct WgslcReflection **reflection);

// Returns the module's reflection as JSON, without the values that depend on pipeline options.
enum WgslcStatus wgslc_module_reflection(const struct WgslcModule *module, const char **json);

// Returns the pipeline's reflection as JSON.
enum WgslcStatus wgslc_output_reflection(const struct WgslcOutput *output, const char **json);

// Answers `request` with a copy of `file`. If `file` is invalid, the link fails with the reason.
enum WgslcStatus wgslc_load_request_set_source(struct WgslcLoadRequest *request,
                                               const struct WgslcFile *file);

// Answers `request` with the reason why the module cannot be loaded.
enum WgslcStatus wgslc_load_request_set_error(struct WgslcLoadRequest *request,
                                              const char *message);

// Returns the `WGSLC_VERSION` of the loaded library.
uint32_t wgslc_get_version(void);

// Returns the `WGSLC_VERSION_STRING` of the loaded library, which has static storage duration.
const char *wgslc_get_version_string(void);

// Stores in `*workarounds` those that `driver` needs, together with the default ones.
enum WgslcStatus wgslc_workarounds_for_driver_sized(const struct WgslcDriver *driver,
                                                    size_t driver_size,
                                                    struct WgslcWorkarounds *workarounds);

// Stores in `*workarounds` those of a profile, such as "qualcomm", "all" or "none".
// An unknown `profile` is an invalid argument.
enum WgslcStatus wgslc_workarounds_for_profile(const char *profile,
                                               struct WgslcWorkarounds *workarounds);

// Calls `wgslc_compute_external_texture_block_sized` with this header's structure size.
static inline enum WgslcStatus wgslc_compute_external_texture_block(
    const struct WgslcFrame *frame,
    const struct WgslcExternalTextureOptions *options,
    const struct WgslcBinding *declared,
    struct WgslcExternalTextureBlock *block,
    struct WgslcDiagnostics **diagnostics) {
  return wgslc_compute_external_texture_block_sized(
      frame, sizeof *frame, options, declared, block, diagnostics);
}

// Calls `wgslc_module_host_types_sized` with this header's structure size.
static inline enum WgslcStatus wgslc_module_host_types(
    const struct WgslcModule *module,
    const struct WgslcOptions *options,
    struct WgslcHostTypes **types,
    struct WgslcDiagnostics **diagnostics) {
  return wgslc_module_host_types_sized(
      module, options, sizeof *options, types, diagnostics);
}

// Calls `wgslc_parse_sized` with this header's structure size.
static inline enum WgslcStatus wgslc_parse(
    const struct WgslcFile *files,
    size_t file_count,
    const struct WgslcFeatures *features,
    struct WgslcModule **module,
    struct WgslcDiagnostics **diagnostics) {
  return wgslc_parse_sized(
      files, file_count, features, sizeof *features, module, diagnostics);
}

// Calls `wgslc_compile_sized` with this header's structure size.
static inline enum WgslcStatus wgslc_compile(
    const struct WgslcModule *module,
    const struct WgslcOptions *options,
    struct WgslcOutput **output,
    struct WgslcDiagnostics **diagnostics) {
  return wgslc_compile_sized(
      module, options, sizeof *options, output, diagnostics);
}

// Calls `wgslc_packages_add_package_sized` with this header's structure size.
static inline enum WgslcStatus wgslc_packages_add_package(
    struct WgslcPackages *packages,
    const char *name,
    const struct WgslcPackage *package,
    struct WgslcDiagnostics **diagnostics) {
  return wgslc_packages_add_package_sized(
      packages, name, package, sizeof *package, diagnostics);
}

// Calls `wgslc_link_sized` with this header's structure size.
static inline enum WgslcStatus wgslc_link(
    const struct WgslcPackages *packages,
    const char *root,
    const char *const *flags,
    size_t flag_count,
    const struct WgslcFeatures *features,
    struct WgslcModule **module,
    struct WgslcDiagnostics **diagnostics) {
  return wgslc_link_sized(
      packages, root, flags, flag_count, features, sizeof *features, module, diagnostics);
}

// Calls `wgslc_link_source_sized` with this header's structure size.
static inline enum WgslcStatus wgslc_link_source(
    const struct WgslcPackages *packages,
    const char *root,
    const struct WgslcFile *source,
    const char *const *flags,
    size_t flag_count,
    const struct WgslcFeatures *features,
    struct WgslcModule **module,
    struct WgslcDiagnostics **diagnostics) {
  return wgslc_link_source_sized(
      packages, root, source, flags, flag_count, features, sizeof *features, module, diagnostics);
}

// Calls `wgslc_workarounds_for_driver_sized` with this header's structure size.
static inline enum WgslcStatus wgslc_workarounds_for_driver(
    const struct WgslcDriver *driver,
    struct WgslcWorkarounds *workarounds) {
  return wgslc_workarounds_for_driver_sized(
      driver, sizeof *driver, workarounds);
}

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WGSLC_H */
