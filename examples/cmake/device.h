// The Vulkan set-up that does not depend on the shaders.

#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <vector>

// Throws std::runtime_error unless `result` is VK_SUCCESS.
void check_result(VkResult result);

// A buffer in mapped, coherent memory.
struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  void *data = nullptr;
};

// The first Vulkan device and a compute queue. It owns the objects that it creates.
class Device {
 public:
  Device();
  ~Device();
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;

  VkDevice get_handle() const { return device_; }

  // Calls a vkCreate* function, and the matching vkDestroy* function in the destructor.
  template <typename Info, typename Handle, typename Destroy>
  Handle create_object(VkResult (*create)(VkDevice, const Info *, const VkAllocationCallbacks *,
                                          Handle *),
                       Destroy destroy, const Info &info) {
    Handle handle;
    check_result(create(device_, &info, nullptr, &handle));
    deleters_.push_back([this, destroy, handle] { destroy(device_, handle, nullptr); });
    return handle;
  }

  Buffer create_buffer(VkDeviceSize size, VkBufferUsageFlags usage);
  VkPipeline create_pipeline(VkPipelineLayout layout, const uint32_t *words, size_t word_count,
                             const char *entry_point);

  // Submits the commands that `record` records, and waits for them.
  void submit_commands(const std::function<void(VkCommandBuffer)> &record);

 private:
  VkInstance instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice physical_device_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  uint32_t queue_family_ = 0;
  std::vector<std::function<void()>> deleters_;
};
