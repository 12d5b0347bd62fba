# Sums each figure of a Chimera console log by region, over the cores.
/^\[PROFILE_KGVCID_/ {
    if ($2 == "Profile:")
        region[$1] = $3 $4
    else if ($3 == "=")
        sum[region[$1], $2] += $4
}
END { printf "%.0f\n", sum["default", "StallCycles[REASON_0]"] }
