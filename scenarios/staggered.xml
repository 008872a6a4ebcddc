<!-- 32 people enter a square from four sides, one every half second, under two policies. -->
<Simulation delta_time="0.1" end_time="45">
  <World type="Infinite"/>
  <Policies>
    <Policy id="0" OptimizationMethod="global"><costfunction name="ORCA"/></Policy>
    <Policy id="1" OptimizationMethod="gradient" RelaxationTime="0.5">
      <costfunction name="PowerLaw"/>
      <costfunction name="GoalReachingForce"/>
    </Policy>
  </Policies>
  <Agents>
    <Agent pref_speed="1.25" remove_at_goal="true" start_time="0"><pos x="-8" y="1.42"/><goal x="8" y="1.42"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.34" remove_at_goal="true" start_time="0.5"><pos x="-1.1" y="-8"/><goal x="-1.1" y="8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.27" remove_at_goal="true" start_time="1"><pos x="8" y="-1.17"/><goal x="-8" y="-1.17"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.43" remove_at_goal="true" start_time="1.5"><pos x="-0.12" y="8"/><goal x="-0.12" y="-8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.43" remove_at_goal="true" start_time="2"><pos x="-8" y="0.78"/><goal x="8" y="0.78"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.28" remove_at_goal="true" start_time="2.5"><pos x="-0.62" y="-8"/><goal x="-0.62" y="8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.28" remove_at_goal="true" start_time="3"><pos x="8" y="0.7"/><goal x="-8" y="0.7"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.33" remove_at_goal="true" start_time="3.5"><pos x="0.72" y="8"/><goal x="0.72" y="-8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.27" remove_at_goal="true" start_time="4"><pos x="-8" y="-0.94"/><goal x="8" y="-0.94"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.47" remove_at_goal="true" start_time="4.5"><pos x="-0.66" y="-8"/><goal x="-0.66" y="8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.22" remove_at_goal="true" start_time="5"><pos x="8" y="0.94"/><goal x="-8" y="0.94"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.27" remove_at_goal="true" start_time="5.5"><pos x="0.75" y="8"/><goal x="0.75" y="-8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.39" remove_at_goal="true" start_time="6"><pos x="-8" y="0.08"/><goal x="8" y="0.08"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.34" remove_at_goal="true" start_time="6.5"><pos x="-1.2" y="-8"/><goal x="-1.2" y="8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.2" remove_at_goal="true" start_time="7"><pos x="8" y="1.39"/><goal x="-8" y="1.39"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.27" remove_at_goal="true" start_time="7.5"><pos x="-1.15" y="8"/><goal x="-1.15" y="-8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.31" remove_at_goal="true" start_time="8"><pos x="-8" y="-0.16"/><goal x="8" y="-0.16"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.27" remove_at_goal="true" start_time="8.5"><pos x="1.13" y="-8"/><goal x="1.13" y="8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.38" remove_at_goal="true" start_time="9"><pos x="8" y="1.35"/><goal x="-8" y="1.35"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.26" remove_at_goal="true" start_time="9.5"><pos x="-0.98" y="8"/><goal x="-0.98" y="-8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.35" remove_at_goal="true" start_time="10"><pos x="-8" y="-1.27"/><goal x="8" y="-1.27"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.38" remove_at_goal="true" start_time="10.5"><pos x="-0.97" y="-8"/><goal x="-0.97" y="8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.4" remove_at_goal="true" start_time="11"><pos x="8" y="-0.82"/><goal x="-8" y="-0.82"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.39" remove_at_goal="true" start_time="11.5"><pos x="1.48" y="8"/><goal x="1.48" y="-8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.3" remove_at_goal="true" start_time="12"><pos x="-8" y="0.63"/><goal x="8" y="0.63"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.3" remove_at_goal="true" start_time="12.5"><pos x="-1.39" y="-8"/><goal x="-1.39" y="8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.5" remove_at_goal="true" start_time="13"><pos x="8" y="1.37"/><goal x="-8" y="1.37"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.42" remove_at_goal="true" start_time="13.5"><pos x="1.39" y="8"/><goal x="1.39" y="-8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.44" remove_at_goal="true" start_time="14"><pos x="-8" y="1.24"/><goal x="8" y="1.24"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.32" remove_at_goal="true" start_time="14.5"><pos x="0.96" y="-8"/><goal x="0.96" y="8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.39" remove_at_goal="true" start_time="15"><pos x="8" y="0.38"/><goal x="-8" y="0.38"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.21" remove_at_goal="true" start_time="15.5"><pos x="1.27" y="8"/><goal x="1.27" y="-8"/><Policy id="1"/><color r="230" g="159" b="0"/></Agent>
  </Agents>
</Simulation>
