// Advances particles with a shader that is compiled at build time, computes their energy with one
// that is compiled at run time, and compares the results with the CPU's.
//
// Usage: particles SHADER_DIRECTORY

#include <wgslc.h>

#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

#include "device.h"
#include "shaders/integrate.h"
#include "shaders/integrate.types.h"

using Particle = Integrate_Particle;
using Parameters = Integrate_Parameters;
using Output = std::unique_ptr<WgslcOutput, decltype(&wgslc_output_free)>;

constexpr uint32_t PARTICLE_COUNT = Integrate_PARTICLE_COUNT;
constexpr float MASS = 3;

// Frees `*diagnostics`, and throws their text unless `status` is WGSLC_STATUS_OK.
static void check_status(WgslcStatus status, WgslcDiagnostics **diagnostics = nullptr) {
  const char *text = "invalid argument";
  if (diagnostics) wgslc_diagnostics_text(*diagnostics, &text);
  const std::string message = text;
  if (diagnostics) wgslc_diagnostics_free(*diagnostics);
  if (status != WGSLC_STATUS_OK) throw std::runtime_error(message);
}

static Output compile_shader(const std::string &path, const char *flag) {
  WgslcDiagnostics *diagnostics = nullptr;
  WgslcPackages *packages = nullptr;
  check_status(wgslc_packages_new(&packages));
  const std::unique_ptr<WgslcPackages, decltype(&wgslc_packages_free)> packages_owner(
      packages, wgslc_packages_free);
  const char *root = nullptr;
  check_status(wgslc_packages_add_file(packages, path.c_str(), &root, &diagnostics), &diagnostics);

  WgslcModule *module = nullptr;
  check_status(wgslc_link(packages, root, &flag, 1, nullptr, &module, &diagnostics), &diagnostics);
  const WgslcOptions options{};
  WgslcOutput *output = nullptr;
  const WgslcStatus status = wgslc_compile(module, &options, &output, &diagnostics);
  wgslc_module_free(module);
  check_status(status, &diagnostics);
  return Output(output, wgslc_output_free);
}

// A pipeline layout, and one descriptor set for each of its set layouts.
struct Layout {
  VkPipelineLayout handle = VK_NULL_HANDLE;
  std::vector<VkDescriptorSet> sets;
};

static Layout create_layout(Device &device, const WgslcReflection &reflection) {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> bindings(reflection.set_count);
  std::vector<VkDescriptorPoolSize> pool_sizes;
  for (size_t index = 0; index < reflection.binding_count; ++index) {
    const WgslcDescriptorBinding &binding = *reflection.bindings[index];
    const auto type = static_cast<VkDescriptorType>(binding.descriptor_type);
    bindings[binding.set].push_back(
        {binding.binding, type, binding.descriptor_count, binding.stage_flags, nullptr});
    pool_sizes.push_back({type, binding.descriptor_count});
  }
  std::vector<VkDescriptorSetLayout> set_layouts;
  for (const auto &set : bindings) {
    VkDescriptorSetLayoutCreateInfo info{};
    info.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO;
    info.bindingCount = static_cast<uint32_t>(set.size());
    info.pBindings = set.data();
    set_layouts.push_back(
        device.create_object(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, info));
  }

  const WgslcPushConstantRange &reflected = reflection.push_constant_range;
  const VkPushConstantRange range{reflected.stage_flags, reflected.offset, reflected.size};
  VkPipelineLayoutCreateInfo layout_info{};
  layout_info.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO;
  layout_info.setLayoutCount = reflection.set_count;
  layout_info.pSetLayouts = set_layouts.data();
  layout_info.pushConstantRangeCount = range.size == 0 ? 0 : 1;
  layout_info.pPushConstantRanges = &range;
  Layout layout;
  layout.handle =
      device.create_object(vkCreatePipelineLayout, vkDestroyPipelineLayout, layout_info);

  VkDescriptorPoolCreateInfo pool_info{};
  pool_info.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO;
  pool_info.maxSets = reflection.set_count;
  pool_info.poolSizeCount = static_cast<uint32_t>(pool_sizes.size());
  pool_info.pPoolSizes = pool_sizes.data();
  VkDescriptorSetAllocateInfo allocation{};
  allocation.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO;
  allocation.descriptorPool =
      device.create_object(vkCreateDescriptorPool, vkDestroyDescriptorPool, pool_info);
  allocation.descriptorSetCount = reflection.set_count;
  allocation.pSetLayouts = set_layouts.data();
  layout.sets.resize(reflection.set_count);
  check_result(vkAllocateDescriptorSets(device.get_handle(), &allocation, layout.sets.data()));
  return layout;
}

static void bind_buffer(const Device &device, VkDescriptorSet set, uint32_t binding,
                        VkDescriptorType type, const Buffer &buffer) {
  const VkDescriptorBufferInfo info{buffer.handle, 0, VK_WHOLE_SIZE};
  VkWriteDescriptorSet write{};
  write.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
  write.dstSet = set;
  write.dstBinding = binding;
  write.descriptorCount = 1;
  write.descriptorType = type;
  write.pBufferInfo = &info;
  vkUpdateDescriptorSets(device.get_handle(), 1, &write, 0, nullptr);
}

// Runs `pipeline` for each particle, and makes its writes visible to later shaders and the host.
static void dispatch_pipeline(VkCommandBuffer commands, VkPipeline pipeline,
                              uint32_t workgroup_size) {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdDispatch(commands, PARTICLE_COUNT / workgroup_size, 1, 1);
  const VkMemoryBarrier barrier{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
      VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                       VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &barrier, 0, nullptr, 0, nullptr);
}

static Particle create_particle(uint32_t index) {
  Particle particle{};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    particle.position[axis] = static_cast<float>(index + axis);
    particle.velocity[axis] = static_cast<float>(index * axis + 1);
  }
  return particle;
}

// Every value is exact in a float, so the comparisons need no tolerance.
static bool is_correct(const Particle &actual, Particle expected, const Parameters &parameters) {
  for (uint32_t axis = 0; axis < 3; ++axis) {
    float &velocity = expected.velocity[axis];
    float &position = expected.position[axis];
    velocity += parameters.gravity[axis] * parameters.time_step;
    position += velocity * parameters.time_step;
    if (actual.velocity[axis] != velocity || actual.position[axis] != position) return false;
    expected.energy += MASS * (0.5f * velocity * velocity - parameters.gravity[axis] * position);
  }
  return actual.energy == expected.energy;
}

static void run_simulation(const std::string &shader_directory) {
  const Output output = compile_shader(shader_directory + "/energy.wesl", "POTENTIAL");
  WgslcSpirv spirv{};
  const WgslcReflection *reflection = nullptr;
  check_status(wgslc_output_spirv(output.get(), &spirv));
  check_status(wgslc_reflect_output(output.get(), &reflection));
  const WgslcEntryPoint &entry_point = *reflection->entry_points[0];

  // Both shaders import their resources from scene.wesl, so one layout serves both.
  Device device;
  const Layout layout = create_layout(device, *reflection);
  const VkPipeline integrate = device.create_pipeline(
      layout.handle, integrate_spv, std::size(integrate_spv), Integrate_main_NAME);
  const VkPipeline energy =
      device.create_pipeline(layout.handle, spirv.words, spirv.count, entry_point.name);

  Parameters parameters{};
  parameters.time_step = 0.5f;
  parameters.gravity[0] = 2;
  parameters.gravity[1] = -8;
  const Buffer uniform = device.create_buffer(sizeof parameters, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
  std::memcpy(uniform.data, &parameters, sizeof parameters);
  bind_buffer(device, layout.sets[Integrate_parameters_GROUP], Integrate_parameters_BINDING,
              VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, uniform);

  const Buffer storage =
      device.create_buffer(PARTICLE_COUNT * sizeof(Particle), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
  auto *particles = static_cast<Particle *>(storage.data);
  for (uint32_t index = 0; index < PARTICLE_COUNT; ++index) {
    particles[index] = create_particle(index);
  }
  bind_buffer(device, layout.sets[Integrate_particles_GROUP], Integrate_particles_BINDING,
              VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, storage);

  device.submit_commands([&](VkCommandBuffer commands) {
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout.handle, 0,
                            reflection->set_count, layout.sets.data(), 0, nullptr);
    const WgslcPushConstantRange &range = reflection->push_constant_range;
    vkCmdPushConstants(commands, layout.handle, range.stage_flags, range.offset, sizeof MASS, &MASS);
    dispatch_pipeline(commands, integrate, Integrate_main_WORKGROUP_SIZE_X);
    dispatch_pipeline(commands, energy, entry_point.workgroup_size[0]);
  });

  for (uint32_t index = 0; index < PARTICLE_COUNT; ++index) {
    if (!is_correct(particles[index], create_particle(index), parameters)) {
      throw std::runtime_error("particle " + std::to_string(index) + " differs from the CPU's");
    }
  }
  std::printf("%u particles match the CPU's\n", PARTICLE_COUNT);
}

int main(int argc, char **argv) try {
  if (argc != 2) throw std::runtime_error("usage: particles SHADER_DIRECTORY");
  run_simulation(argv[1]);
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
