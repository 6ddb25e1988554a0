alias A = atomic;
alias B = buffer<4, 4>;
alias P = ptr<f32>;
alias T = texture_2d;
