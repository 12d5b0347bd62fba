# Draws ascend_910b.svg from the output of `qtrace fit --hold-out --csv`, saved as fit.csv.
set terminal svg size 720,600 font "sans-serif,13" background "white"
set output "ascend_910b.svg"
set datafile separator ","
set title "Ascend 910B2: shapes that were not fitted"
set xlabel "Measured time"
set ylabel "Predicted time"
set logscale xy
set xrange [3:1e5]
set yrange [3:1e5]
set xtics nomirror ("10 µs" 1e1, "100 µs" 1e2, "1 ms" 1e3, "10 ms" 1e4, "100 ms" 1e5)
set ytics nomirror ("10 µs" 1e1, "100 µs" 1e2, "1 ms" 1e3, "10 ms" 1e4, "100 ms" 1e5)
set grid lc "#dddddd" lt 1
set border 3
set key top left Left reverse
set samples 2
set label "Measurements: aiconfigurator-npu and cann-bench" at graph 0.99,0.03 right font ",11" tc "#555555"
array COLOURS = ["#0072b2", "#009e73", "#e69f00", "#cc79a7"]
array CLASSES = ["matmul", "prefill", "decode", "vector"]
plot x lc "#333333" title "exact", 1.2 * x lc "#888888" dt 2 title "±20%", 0.8 * x lc "#888888" dt 2 notitle, \
  for [i = 1:4] "fit.csv" using ($4 * 1e6):(strcol(2) eq CLASSES[i] && strcol(3) eq "true" ? $5 * 1e6 : NaN) \
  pt 2 * i + 3 ps 0.45 lc rgb COLOURS[i] title CLASSES[i]
