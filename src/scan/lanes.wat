;; The inner loop of prefilter.ts, which is three times as fast here as in JavaScript. Each step of a walk through the
;; table waits for the lookup before it, so four walks, over four parts of the text, go side by side.
(module
  (memory (export "memory") 8)

  ;; Where things lie. From 0 to 255 is each byte's column, as an offset into a row.
  (global $text (export "text") i32 (i32.const 0x100))
  (global $stops (export "stops") i32 (i32.const 0x10100))
  (global $table (export "table") i32 (i32.const 0x60100))

  ;; Takes each lane's row, and gives the number of stops. A cell of the table holds the offset of the next row, plus 1
  ;; if a literal ends there. At such a step the walk writes a stop: the four cells, and the number of the step.
  (func (export "walk") (param $steps i32) (param $a i32) (param $b i32) (param $c i32) (param $d i32) (result i32)
    (local $at i32) (local $stop i32)
    (loop $step
      (local.set $a (i32.load offset=0x60100 (i32.add (local.get $a)
        (i32.load8_u (i32.load8_u offset=0x100 (local.get $at))))))
      (local.set $b (i32.load offset=0x60100 (i32.add (local.get $b)
        (i32.load8_u (i32.load8_u offset=0x100 (i32.add (local.get $at) (local.get $steps)))))))
      (local.set $c (i32.load offset=0x60100 (i32.add (local.get $c)
        (i32.load8_u (i32.load8_u offset=0x100 (i32.add (local.get $at) (i32.mul (local.get $steps) (i32.const 2))))))))
      (local.set $d (i32.load offset=0x60100 (i32.add (local.get $d)
        (i32.load8_u (i32.load8_u offset=0x100 (i32.add (local.get $at) (i32.mul (local.get $steps) (i32.const 3))))))))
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
    (i32.div_u (local.get $stop) (i32.const 20))))
