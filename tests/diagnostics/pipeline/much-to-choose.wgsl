// wgslc --override radius=1
override a0 = 1; override a1 = 1; override a2 = 1; override a3 = 1; override a4 = 1;
override b0 = 1; override b1 = 1; override b2 = 1; override b3 = 1; override b4 = 1;
override c0 = 1; override c1 = 1; override c2 = 1; override c3 = 1; override c4 = 1;
override d0 = 1; override d1 = 1; override d2 = 1; override d3 = 1; override d4 = 1;
override e0 = 1; override e1 = 1; override e2 = 1; override e3 = 1; override e4 = 1;
override f0 = 1; override f1 = 1; override f2 = 1; override f3 = 1; override f4 = 1;
override g0 = 1; override g1 = 1; override g2 = 1; override g3 = 1; override g4 = 1;
override h0 = 1; override h1 = 1; override h2 = 1; override h3 = 1; override h4 = 1;
