"""Ask/tell strategies and their operators: arrays in, arrays out."""
