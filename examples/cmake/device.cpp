#include "device.h"

#include <algorithm>
#include <stdexcept>
#include <string>

void check_result(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("VkResult " + std::to_string(result));
}

static uint32_t find_compute_family(VkPhysicalDevice physical_device) {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, families.data());
  const auto family = std::find_if(families.begin(), families.end(), [](const auto &properties) {
    return properties.queueFlags & VK_QUEUE_COMPUTE_BIT;
  });
  if (family == families.end()) throw std::runtime_error("the device has no compute queue");
  return static_cast<uint32_t>(family - families.begin());
}

static uint32_t find_coherent_memory(VkPhysicalDevice physical_device, uint32_t type_mask) {
  const VkMemoryPropertyFlags flags =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical_device, &memory);
  for (uint32_t index = 0; index < memory.memoryTypeCount; ++index) {
    const bool is_coherent = (memory.memoryTypes[index].propertyFlags & flags) == flags;
    if (is_coherent && (type_mask & (1u << index))) return index;
  }
  throw std::runtime_error("the device has no host-coherent memory type");
}

Device::Device() {
  VkApplicationInfo application{};
  application.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO;
  application.apiVersion = VK_API_VERSION_1_1;
  VkInstanceCreateInfo instance_info{};
  instance_info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
  instance_info.pApplicationInfo = &application;
  check_result(vkCreateInstance(&instance_info, nullptr, &instance_));

  uint32_t count = 1;
  const VkResult result = vkEnumeratePhysicalDevices(instance_, &count, &physical_device_);
  if (result != VK_INCOMPLETE) check_result(result);
  if (count == 0) throw std::runtime_error("there is no Vulkan device");
  queue_family_ = find_compute_family(physical_device_);

  const float priority = 1;
  VkDeviceQueueCreateInfo queue_info{};
  queue_info.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO;
  queue_info.queueFamilyIndex = queue_family_;
  queue_info.queueCount = 1;
  queue_info.pQueuePriorities = &priority;
  VkDeviceCreateInfo device_info{};
  device_info.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
  device_info.queueCreateInfoCount = 1;
  device_info.pQueueCreateInfos = &queue_info;
  check_result(vkCreateDevice(physical_device_, &device_info, nullptr, &device_));
}

Device::~Device() {
  std::for_each(deleters_.rbegin(), deleters_.rend(), [](const auto &deleter) { deleter(); });
  vkDestroyDevice(device_, nullptr);
  vkDestroyInstance(instance_, nullptr);
}

Buffer Device::create_buffer(VkDeviceSize size, VkBufferUsageFlags usage) {
  VkBufferCreateInfo info{};
  info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
  info.size = size;
  info.usage = usage;
  Buffer buffer;
  buffer.handle = create_object(vkCreateBuffer, vkDestroyBuffer, info);

  VkMemoryRequirements requirements;
  vkGetBufferMemoryRequirements(device_, buffer.handle, &requirements);
  VkMemoryAllocateInfo allocation{};
  allocation.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO;
  allocation.allocationSize = requirements.size;
  allocation.memoryTypeIndex = find_coherent_memory(physical_device_, requirements.memoryTypeBits);
  const VkDeviceMemory memory = create_object(vkAllocateMemory, vkFreeMemory, allocation);
  check_result(vkBindBufferMemory(device_, buffer.handle, memory, 0));
  check_result(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &buffer.data));
  return buffer;
}

VkPipeline Device::create_pipeline(VkPipelineLayout layout, const uint32_t *words,
                                   size_t word_count, const char *entry_point) {
  VkShaderModuleCreateInfo module_info{};
  module_info.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO;
  module_info.codeSize = word_count * sizeof(uint32_t);
  module_info.pCode = words;
  VkComputePipelineCreateInfo info{};
  info.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO;
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.module = create_object(vkCreateShaderModule, vkDestroyShaderModule, module_info);
  info.stage.pName = entry_point;
  info.layout = layout;
  VkPipeline pipeline;
  check_result(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  deleters_.push_back([this, pipeline] { vkDestroyPipeline(device_, pipeline, nullptr); });
  return pipeline;
}

void Device::submit_commands(const std::function<void(VkCommandBuffer)> &record) {
  VkCommandPoolCreateInfo pool_info{};
  pool_info.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO;
  pool_info.queueFamilyIndex = queue_family_;
  VkCommandBufferAllocateInfo allocation{};
  allocation.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO;
  allocation.commandPool = create_object(vkCreateCommandPool, vkDestroyCommandPool, pool_info);
  allocation.commandBufferCount = 1;
  VkCommandBuffer commands;
  check_result(vkAllocateCommandBuffers(device_, &allocation, &commands));

  VkCommandBufferBeginInfo begin_info{};
  begin_info.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO;
  check_result(vkBeginCommandBuffer(commands, &begin_info));
  record(commands);
  check_result(vkEndCommandBuffer(commands));

  VkSubmitInfo submit_info{};
  submit_info.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
  submit_info.commandBufferCount = 1;
  submit_info.pCommandBuffers = &commands;
  VkQueue queue;
  vkGetDeviceQueue(device_, queue_family_, 0, &queue);
  check_result(vkQueueSubmit(queue, 1, &submit_info, VK_NULL_HANDLE));
  check_result(vkQueueWaitIdle(queue));
}
