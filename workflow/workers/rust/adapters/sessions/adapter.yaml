base: cases
