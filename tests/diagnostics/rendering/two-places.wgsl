const twice = 1;




const twice = 2;
const other = missing;
