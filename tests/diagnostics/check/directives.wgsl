enable f61;
enable pointer_composite_access;
enable wgpu_ray_query;
enable chromium_experimental_pixel_local;
enable teleportation;
requires subgroups;
requires bufer_view;
