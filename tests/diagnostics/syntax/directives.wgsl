diagnostic(off, derivative_uniformity);
diagnostic(info, derivative_uniformity);
diagnostic(quiet, derivative_uniformity);
diagnostic(off, derivatives);
const a = 1;
enable f16;
