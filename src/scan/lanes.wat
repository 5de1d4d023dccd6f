;; The inner loop of prefilter.ts, which is three times as fast here as in JavaScript. It walks a text through a table.
;; A cell of the table holds the offset of the next row, plus 1 if a literal ends there.
(module
  (memory (export "memory") 15)

  ;; Where things lie. From 0 to 255 is each byte's column, as an offset into a row, and the stops begin at 0x10100.
  (global (export "text") i32 (i32.const 0x100))
  (global (export "found") i32 (i32.const 0x60100))
  (global (export "table") i32 (i32.const 0xe0100))

  ;; The row on reaching $end. It depends on no more bytes, white space (column 4) aside, than the longest literal has.
  (func $rowAt (export "rowAt") (param $end i32) (param $row i32) (param $longest i32) (result i32)
    (local $at i32)
    (local.set $at (local.get $end))
    (loop $back
      (if (i32.and (i32.ne (local.get $at) (i32.const 0)) (i32.ne (local.get $longest) (i32.const 0)))
        (then
          (local.set $at (i32.sub (local.get $at) (i32.const 1)))
          (local.set $longest (i32.sub (local.get $longest)
            (i32.ne (i32.load8_u (i32.load8_u offset=0x100 (local.get $at))) (i32.const 4))))
          (br $back))))
    (loop $forth
      (if (i32.lt_u (local.get $at) (local.get $end))
        (then
          (local.set $row (i32.and (i32.const -2) (i32.load offset=0xe0100 (i32.add (local.get $row)
            (i32.load8_u (i32.load8_u offset=0x100 (local.get $at)))))))
          (local.set $at (i32.add (local.get $at) (i32.const 1)))
          (br $forth))))
    (local.get $row))

  ;; Each step waits for the lookup before it, so four lanes of $steps bytes are walked side by side. Where a literal
  ;; ends in any, it writes a stop: the four cells, and the number of the step. Gives the size of the stops.
  (func $walkLanes (param $steps i32) (param $a i32) (param $b i32) (param $c i32) (param $d i32) (result i32)
    (local $at i32) (local $stop i32)
    (loop $step
      (local.set $a (i32.load offset=0xe0100 (i32.add (local.get $a) (i32.load8_u
        (i32.load8_u offset=0x100 (local.get $at))))))
      (local.set $b (i32.load offset=0xe0100 (i32.add (local.get $b) (i32.load8_u
        (i32.load8_u offset=0x100 (i32.add (local.get $at) (local.get $steps)))))))
      (local.set $c (i32.load offset=0xe0100 (i32.add (local.get $c) (i32.load8_u
        (i32.load8_u offset=0x100 (i32.add (local.get $at) (i32.mul (local.get $steps) (i32.const 2))))))))
      (local.set $d (i32.load offset=0xe0100 (i32.add (local.get $d) (i32.load8_u
        (i32.load8_u offset=0x100 (i32.add (local.get $at) (i32.mul (local.get $steps) (i32.const 3))))))))
      (if (i32.and (i32.or (i32.or (local.get $a) (local.get $b)) (i32.or (local.get $c) (local.get $d))) (i32.const 1))
        (then
          (i32.store offset=0x10100 (local.get $stop) (local.get $a))
          (i32.store offset=0x10104 (local.get $stop) (local.get $b))
          (i32.store offset=0x10108 (local.get $stop) (local.get $c))
          (i32.store offset=0x1010c (local.get $stop) (local.get $d))
          (i32.store offset=0x10110 (local.get $stop) (local.get $at))
          (local.set $stop (i32.add (local.get $stop) (i32.const 20)))
          (local.set $a (i32.and (local.get $a) (i32.const -2)))
          (local.set $b (i32.and (local.get $b) (i32.const -2)))
          (local.set $c (i32.and (local.get $c) (i32.const -2)))
          (local.set $d (i32.and (local.get $d) (i32.const -2)))))
      (br_if $step (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 1))) (local.get $steps))))
    (local.get $stop))

  ;; Writes to "found" each cell in which a literal ends, and its offset, in the order of the text. Gives their number.
  (func (export "search") (param $length i32) (param $row i32) (param $longest i32) (result i32)
    (local $steps i32) (local $stops i32) (local $lane i32) (local $stop i32) (local $cell i32) (local $at i32) (local $found i32)
    (local.set $steps (i32.shr_u (i32.add (local.get $length) (i32.const 3)) (i32.const 2)))
    (local.set $stops (call $walkLanes (local.get $steps) (local.get $row)
      (call $rowAt (local.get $steps) (local.get $row) (local.get $longest))
      (call $rowAt (i32.mul (local.get $steps) (i32.const 2)) (local.get $row) (local.get $longest))
      (call $rowAt (i32.mul (local.get $steps) (i32.const 3)) (local.get $row) (local.get $longest))))
    (if (local.get $stops) (then
      (loop $lanes
        (local.set $stop (i32.const 0))
        (loop $each
          (local.set $cell (i32.load offset=0x10100 (i32.add (local.get $stop) (i32.mul (local.get $lane) (i32.const 4)))))
          (local.set $at (i32.add (i32.load offset=0x10110 (local.get $stop)) (i32.mul (local.get $lane) (local.get $steps))))
          (i32.store offset=0x60100 (i32.mul (local.get $found) (i32.const 8)) (local.get $cell))
          (i32.store offset=0x60104 (i32.mul (local.get $found) (i32.const 8)) (local.get $at))
          ;; The last lane may have run on into what an earlier text has left.
          (local.set $found (i32.add (local.get $found) (i32.and (local.get $cell) (i32.lt_u (local.get $at) (local.get $length)))))
          (br_if $each (i32.lt_u (local.tee $stop (i32.add (local.get $stop) (i32.const 20))) (local.get $stops))))
        (br_if $lanes (i32.lt_u (local.tee $lane (i32.add (local.get $lane) (i32.const 1))) (i32.const 4))))))
    (local.get $found)))
