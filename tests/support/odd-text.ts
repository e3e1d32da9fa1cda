/** Fit for a file's name. Taken for code, it makes an `img.odd` or a file `ran`, or changes. */
export const ODD_TEXT =
  '<img class=odd src=x> "a" \'b\' &amp $(touch ran) `touch ran` $HOME ${x} $& {{y}} {z} %1 %s **c** #?';
