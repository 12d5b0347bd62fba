# Sums each compute unit's statistics over the dumps of a stats.txt. It passes over the wave slots,
# as qprof does, and unlike qprof keeps nothing for each dump.
/\.CUs[0-9]+\.[^w]|\.CUs[0-9]+\.w[^a]/ { sum[$1] += $2 }
END {
    for (name in sum)
        if (name ~ /\.totalCycles$/)
            cycles += sum[name]
    printf "%.0f\n", cycles
}
