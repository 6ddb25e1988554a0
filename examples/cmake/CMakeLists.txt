cmake_minimum_required(VERSION 3.21)
project(particles LANGUAGES CXX)

find_package(Vulkan REQUIRED)
find_package(wgslc 0.1 REQUIRED)

# Writes shaders/integrate.h with the SPIR-V, and shaders/integrate.types.h.
wgslc_add_shaders(shaders EMBED TYPES SOURCES shaders/integrate.wesl)

add_executable(particles main.cpp device.cpp)
target_compile_features(particles PRIVATE cxx_std_17)
target_link_libraries(particles PRIVATE shaders wgslc::shared Vulkan::Vulkan)
