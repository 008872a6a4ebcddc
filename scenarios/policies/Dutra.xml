<!-- Time and distance of closest approach (Dutra et al. 2017). -->
<Policies>
  <Policy id="0" OptimizationMethod="gradient">
    <costfunction name="TtcaDca" coeff="20"/>
  </Policy>
</Policies>
