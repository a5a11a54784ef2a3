<project name="shop" default="test">
  <target name="test">
    <mkdir dir="${out}/classes"/>
    <javac srcdir="src:test" destdir="${out}/classes" includeantruntime="true" release="17"/>
    <junit fork="yes" forkmode="perTest" haltonfailure="yes" printsummary="yes" tempdir="${out}">
      <jvmarg value="-Xbatch"/>
      <classpath path="${out}/classes:${java.class.path}"/>
      <test name="shop.SumTest"/>
      <test name="shop.LargestTest"/>
    </junit>
  </target>
</project>
