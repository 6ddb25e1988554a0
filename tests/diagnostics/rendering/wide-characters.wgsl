const größe = 1;
const 長さ = größe + fehlt;
