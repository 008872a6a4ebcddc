<!-- Two streams of 24 meet in a corridor 4 m wide. -->
<Simulation delta_time="0.1" end_time="60">
  <World type="Infinite">
    <Obstacles>
      <Obstacle><Point x="-18" y="2"/><Point x="18" y="2"/><Point x="18" y="2.2"/><Point x="-18" y="2.2"/></Obstacle>
      <Obstacle><Point x="-18" y="-2.2"/><Point x="18" y="-2.2"/><Point x="18" y="-2"/><Point x="-18" y="-2"/></Obstacle>
    </Obstacles>
  </World>
  <Policies file="policies/ORCA.xml"/>
  <Agents>
    <Agent pref_speed="1.45" remove_at_goal="true"><pos x="-5.15" y="-1.11"/><goal x="16" y="-1.11"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.4" remove_at_goal="true"><pos x="-4.97" y="-0.13"/><goal x="16" y="-0.13"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.25" remove_at_goal="true"><pos x="-4.99" y="0.91"/><goal x="16" y="0.91"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.43" remove_at_goal="true"><pos x="-6.17" y="-1.43"/><goal x="16" y="-1.43"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.32" remove_at_goal="true"><pos x="-6.22" y="-0.22"/><goal x="16" y="-0.22"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.33" remove_at_goal="true"><pos x="-6.17" y="1.42"/><goal x="16" y="1.42"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.45" remove_at_goal="true"><pos x="-7.72" y="-1.17"/><goal x="16" y="-1.17"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.32" remove_at_goal="true"><pos x="-7.53" y="0.22"/><goal x="16" y="0.22"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.49" remove_at_goal="true"><pos x="-7.72" y="1.12"/><goal x="16" y="1.12"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.27" remove_at_goal="true"><pos x="-8.8" y="-1.41"/><goal x="16" y="-1.41"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.38" remove_at_goal="true"><pos x="-8.9" y="-0.16"/><goal x="16" y="-0.16"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.33" remove_at_goal="true"><pos x="-8.75" y="1.06"/><goal x="16" y="1.06"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.49" remove_at_goal="true"><pos x="-10.22" y="-1.28"/><goal x="16" y="-1.28"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.39" remove_at_goal="true"><pos x="-10.2" y="0.11"/><goal x="16" y="0.11"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.47" remove_at_goal="true"><pos x="-10.07" y="1.31"/><goal x="16" y="1.31"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.44" remove_at_goal="true"><pos x="-11.61" y="-1.03"/><goal x="16" y="-1.03"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.23" remove_at_goal="true"><pos x="-11.47" y="-0.06"/><goal x="16" y="-0.06"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.22" remove_at_goal="true"><pos x="-11.37" y="1.28"/><goal x="16" y="1.28"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.3" remove_at_goal="true"><pos x="-12.7" y="-1.37"/><goal x="16" y="-1.37"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.25" remove_at_goal="true"><pos x="-12.65" y="-0.27"/><goal x="16" y="-0.27"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.21" remove_at_goal="true"><pos x="-12.76" y="0.96"/><goal x="16" y="0.96"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.24" remove_at_goal="true"><pos x="-14.13" y="-0.98"/><goal x="16" y="-0.98"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.31" remove_at_goal="true"><pos x="-14.05" y="-0.15"/><goal x="16" y="-0.15"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.5" remove_at_goal="true"><pos x="-14.2" y="0.97"/><goal x="16" y="0.97"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.23" remove_at_goal="true"><pos x="5" y="-1.22"/><goal x="-16" y="-1.22"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.28" remove_at_goal="true"><pos x="4.95" y="-0.24"/><goal x="-16" y="-0.24"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.21" remove_at_goal="true"><pos x="4.9" y="1.4"/><goal x="-16" y="1.4"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.24" remove_at_goal="true"><pos x="6.31" y="-0.93"/><goal x="-16" y="-0.93"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.36" remove_at_goal="true"><pos x="6.16" y="0.03"/><goal x="-16" y="0.03"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.41" remove_at_goal="true"><pos x="6.41" y="1.49"/><goal x="-16" y="1.49"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.25" remove_at_goal="true"><pos x="7.56" y="-1.34"/><goal x="-16" y="-1.34"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.43" remove_at_goal="true"><pos x="7.61" y="0.16"/><goal x="-16" y="0.16"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.44" remove_at_goal="true"><pos x="7.52" y="1.1"/><goal x="-16" y="1.1"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.44" remove_at_goal="true"><pos x="9.01" y="-0.91"/><goal x="-16" y="-0.91"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.27" remove_at_goal="true"><pos x="8.97" y="0.19"/><goal x="-16" y="0.19"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.21" remove_at_goal="true"><pos x="8.86" y="1.21"/><goal x="-16" y="1.21"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.28" remove_at_goal="true"><pos x="10.13" y="-1.48"/><goal x="-16" y="-1.48"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.33" remove_at_goal="true"><pos x="10.34" y="0.12"/><goal x="-16" y="0.12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.49" remove_at_goal="true"><pos x="10.35" y="1.46"/><goal x="-16" y="1.46"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.27" remove_at_goal="true"><pos x="11.42" y="-1.28"/><goal x="-16" y="-1.28"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.39" remove_at_goal="true"><pos x="11.41" y="-0.18"/><goal x="-16" y="-0.18"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.34" remove_at_goal="true"><pos x="11.6" y="1.44"/><goal x="-16" y="1.44"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.23" remove_at_goal="true"><pos x="12.89" y="-1.11"/><goal x="-16" y="-1.11"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.43" remove_at_goal="true"><pos x="12.92" y="0.1"/><goal x="-16" y="0.1"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.25" remove_at_goal="true"><pos x="12.79" y="1.35"/><goal x="-16" y="1.35"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.44" remove_at_goal="true"><pos x="14.05" y="-1.03"/><goal x="-16" y="-1.03"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.32" remove_at_goal="true"><pos x="14.07" y="0.28"/><goal x="-16" y="0.28"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.25" remove_at_goal="true"><pos x="14.17" y="1.47"/><goal x="-16" y="1.47"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
  </Agents>
</Simulation>
